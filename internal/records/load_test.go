package records_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"graphsync/fact"
	"graphsync/internal/records"
)

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	nested := func(depth int) string { return "\n" + strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct {
		name       string
		format     fact.Format
		data, want string
	}{
		{"f8: cut JSON", fact.JSON, "[\n{\"name\": \"a\"},\n{\"na", "line 3: the JSON ends before its last value is complete"},
		{"cut JSON Lines", fact.JSONL, "{}\n{\"a\": 1\n{}\n", "line 2: the JSON ends before"},
		{"JSON that is named as JSON Lines", fact.JSONL, "[\n{\"a\": 1}\n]\n", "line 1: the file is one JSON value"},
		{"a last comma", fact.JSON, "[1,\n2,\n]", "line 3: not valid JSON (invalid character ']'"},
		{"JSON Lines as JSON", fact.JSON, "{}\n{}\n", "line 2: more follows the end of the JSON value"},
		{"a key twice in JSON", fact.JSON, "{\"a\": 1,\n\"b\": 1,\n\"\\u0061\": 2}", "line 3: this key is already on line 1"},
		{"a key twice in YAML", fact.YAML, "- a: 1\n  'a': 2", "line 2: this key is already on line 1"},
		{"a column twice", fact.CSV, "name,v,v\na,1,2", "line 1: columns 2 and 3 have the same name"},
		{"a wide row", fact.CSV, "name,v\na,1\nFell, Sons,2\nb,3\n", "line 3: it has 3 fields, but the header on line 1 has 2"},
		{"an open quote", fact.CSV, "name,v\na,1\nb,\"2\nc,3\n", "line 3: it has a quote that is not closed"},
		{"another encoding", fact.CSV, "name\nZo\xeb\n", "line 2: it is not valid utf-8"},
		{"indentation", fact.YAML, "a:\n  b: 1\n c: 2\n", "line 3: not valid YAML"},
		{"a control character", fact.YAML, "a: 1\nb: \x01\n", "line 2: not valid YAML"},
		{"an unknown alias", fact.YAML, "a: 1\nb: *secret\n", "line 2: an alias has no anchor"},
		{"an alias of itself", fact.YAML, "a: &a\n  b: *a\n", "line 2: an alias stands inside"},
		{"a merge of a text", fact.YAML, "a: 1\n<<: b\n", "line 2: << merges something that is no map"},
		{"a list as a key", fact.YAML, "[a, b]: 1\n", "line 1: a key is a list or a map"},
		{"f9: an alias bomb", fact.YAML, bomb, "line 6: aliases stand for more than 1000000 values"},
		{"deep JSON", fact.JSON, nested(70), "line 2: values are nested more than 64 deep"},
		{"very deep JSON", fact.JSON, nested(100_000), "line 2: values are nested more than 64 deep"},
		{"deep YAML", fact.YAML, nested(70), "line 2: values are nested more than 64 deep"},
		{"very deep YAML", fact.YAML, nested(100_000), "line 2: values are nested more than 64 deep"},
		{"too many records", fact.CSV, "name\n" + strings.Repeat("a\n", 250_001), "line 250002: the file has more than 250000 records: split the file"},
		{"too much text", fact.JSON, strings.Repeat(" ", 32<<20+1), "more than 32 MiB of text: split the file"},
		{"too much text in passages", fact.CSV, "name," + strings.Repeat("n", 1<<20) + "\n" + strings.Repeat("a,b\n", 40), "line 33: the records have more than 32 MiB of text"},
		{"a pointer", fact.CSV, "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "it is a Git LFS pointer"},
		{"no workbook", fact.XLSX, "name\na\n", "not an Excel file"},
		{"prose", fact.Markdown, "# a", `the format "markdown" has no records`},
	} {
		_, err := records.Read(t.Context(), records.Input{Data: []byte(c.data), Format: c.format}, extractors(t, byName))
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		}
	}
}

func TestAnEmptiedFileHasNoRecords(t *testing.T) {
	for _, format := range []fact.Format{fact.YAML, fact.JSON, fact.JSONL, fact.CSV} {
		equal(t, string(format), read(t, format, "\ufeff \r\n", byName).Records, 0)
	}
	equal(t, "xlsx", read(t, fact.XLSX, "", byName).Records, 0)
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := records.Read(ctx, records.Input{Data: []byte("name\na"), Format: fact.CSV}, extractors(t, byName)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func workbook(t *testing.T) []byte {
	t.Helper()
	book := excelize.NewFile()
	_, err := book.NewSheet("Spares")
	_, notesErr := book.NewSheet("Notes")
	err = errors.Join(err, notesErr, book.SetSheetCol("Notes", "A1", &[]any{"Read me", "Ask Ada"}), book.SetSheetName("Sheet1", "Pumps"),
		book.SetSheetRow("Pumps", "A1", &[]any{"Pumps by site"}), book.MergeCell("Pumps", "A1", "B1"),
		book.SetSheetRow("Pumps", "A3", &[]any{"Name", "v"}), book.SetSheetRow("Pumps", "A4", &[]any{"P1", 7}),
		book.SetSheetRow("Pumps", "A5", &[]any{"Old", 1}), book.SetRowVisible("Pumps", 5, false),
		book.SetSheetRow("Pumps", "A7", &[]any{"P2", "007"}), book.AddComment("Pumps", excelize.Comment{Cell: "A7", Text: "Sold?"}),
		book.SetSheetRow("Spares", "B1", &[]any{"v", "name"}), book.SetSheetRow("Spares", "B2", &[]any{1.5, "p1"}))
	data, writeErr := book.WriteToBuffer()
	if err := errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestAWorkbook(t *testing.T) {
	const settings = `[{label: T, name: "${name}", properties: {v: "${v}"}}]`
	in := records.Input{Data: workbook(t), Format: fact.XLSX}
	r := readInput(t, in, settings)
	equal(t, "replies", said(r, 0), []string{"T P1 v=7", `T P2 v="007"`, "T p1 v=1.5"})
	equal(t, "rows", r.Text.LinesOf(r.Spans), []fact.Lines{{4, 4}, {7, 7}, {2, 2}})
	pumps := fact.Context{Headings: []string{"Pumps"}}
	equal(t, "contexts", r.Contexts, []fact.Context{pumps, pumps, {Headings: []string{"Spares"}}})
	equal(t, "omitted", r.Text.Omitted, fact.Drops{"hidden rows": 1, "unread comments": 1, "unread rows above a header": 1, "unread sheets without a mapped column": 1})
	hasFaults(t, r, fault(2, `sheet "Spares": the records on line 4 of sheet "Pumps" and line 2`))

	in.Hidden = true
	equal(t, "with what is hidden", said(readInput(t, in, settings), 0)[1], "T Old v=1")
}

func TestAnAmountInAWorkbookIsANumber(t *testing.T) {
	for _, c := range []struct {
		format string
		value  float64
		want   string
	}{
		{"#,##0.00", 1250.5, "1250.5"}, {`"$"0;("$"0)`, -7.25, "-7.25"}, {"0.00", 0.5, "0.5"},
		{"000", 7, `"007"`}, {"0%", 0.05, `"5%"`}, {`0" kg"`, 3, `"3 kg"`}, {"yyyy-mm-dd", 45352, `"2024-03-01"`},
	} {
		book := excelize.NewFile()
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
		err = errors.Join(err, book.SetSheetCol("Sheet1", "A1", &[]any{"v", c.value}), book.SetCellStyle("Sheet1", "A2", "A2", style))
		data, writeErr := book.WriteToBuffer()
		if err := errors.Join(err, writeErr); err != nil {
			t.Fatal(err)
		}
		equal(t, c.format, said(read(t, fact.XLSX, data.String(), `[{label: T, name: a, properties: {v: "${v}"}}]`), 0), []string{"T a v=" + c.want})
	}
}
