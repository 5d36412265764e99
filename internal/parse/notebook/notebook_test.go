package notebook

import (
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func book(cells string) []byte {
	return []byte(`{"nbformat": 4, "metadata": {"title": "Trial", "language_info": {"name": "python"}}, "cells": [` + cells + `]}`)
}

func ran(outputs string) string { return `{"cell_type": "code", "outputs": [` + outputs + `]}` }

const hiddenCells = `{"cell_type": "markdown", "source": "a<!-- b -->"},
	{"cell_type": "markdown", "source": "c", "metadata": {"tags": ["remove_cell"]}},
	{"cell_type": "code", "source": "d", "metadata": {"jupyter": {"source_hidden": true}}, "outputs": [{"text": "e"}]},
	{"cell_type": "code", "source": "f", "metadata": {"tags": ["remove-output"]}, "outputs": [{"text": "g"}]}`

func TestRead(t *testing.T) {
	for _, c := range []struct {
		name, cells, want string
		omitted           fact.Drops
	}{
		{"no cells", "", "", nil},
		{"prose and code", `{"cell_type": "markdown", "source": ["# Trial\r\n", "It leaked.\n"]}, {"cell_type": "code", "source": "# a\n\u0060\u0060\u0060"}`,
			"# Trial\nIt leaked.\n\n````python\n# a\n```\n````", nil},
		{"a stream in pieces", ran(`{"output_type": "stream", "name": "stdout", "text": "1%\r\u001b[1m10"}, {"output_type": "stream", "name": "stdout", "text": ["0%\n"]}`),
			"```output\n100%\n```", nil},
		{"an error", ran(`{"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": ["x"]}`), "```output\nKeyError: 'a'\n```", nil},
		{"a table", ran(`{"data": {"text/plain": "x", "text/html": "<table><tr><th>Pump<th>Bar<tr><td>Tarn<td>8</table>"}}`), "Pump: Tarn; Bar: 8", nil},
		{"no text", ran(`{"data": {"text/plain": "<Figure>", "image/png": "AAAA"}}, {"data": {"text/plain": "Slider()", "application/vnd.jupyter.widget-view+json": {"a": 1}}}`),
			"", fact.Drops{"unread pictures": 1, "unread interactive outputs": 1}},
		{"a long output", ran(`{"text": "` + strings.Repeat(`123456\n`, 9000) + `"}, {"text": "more"}`),
			"```output\n" + strings.Repeat("123456\n", maxOutputBytes/7) + "…\n```", fact.Drops{"unread ends of long outputs": 1}},
		{"hidden parts", hiddenCells, "a\n\n```output\ne\n```\n\n```python\nf\n```", fact.Drops{"hidden comments": 1, "hidden cells": 2, "hidden outputs": 1}},
	} {
		got, err := Read(t.Context(), book(c.cells), false)
		if err != nil || got.Title != "Trial" || got.Pages[0].Text != c.want || !maps.Equal(got.Omitted, c.omitted) {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
	}
}

func TestHiddenPartsAreReadWhenAskedFor(t *testing.T) {
	got, err := Read(t.Context(), book(hiddenCells), true)
	want := "a<!-- b -->\n\nc\n\n```python\nd\n```\n\n```output\ne\n```\n\n```python\nf\n```\n\n```output\ng\n```"
	if err != nil || got.Pages[0].Text != want || got.Omitted != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDamageIsRefused(t *testing.T) {
	for data, want := range map[string]string{
		"{\"cells\": [\n<<<<<<< HEAD\n": "line 2 is not valid JSON", `{"cells": [`: "not valid JSON",
		`{"nbformat": 3, "worksheets": []}`: "nbformat 4", `{}`: "nbformat 4", `[1]`: "nbformat 4",
	} {
		if _, err := Read(t.Context(), []byte(data), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", data, err)
		}
	}
}

func FuzzNotebook(f *testing.F) {
	f.Add(book(hiddenCells))
	f.Add(book(ran(`{"output_type": "stream", "text": ["é\r"]}, {"data": {"text/html": "<p>a", "text/markdown": "b"}}`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, _ := Read(t.Context(), data, false)
		for _, page := range got.Pages {
			if !utf8.ValidString(got.Title+page.Text) || len(page.Text) > fact.MaxTextBytes || strings.Contains(page.Text, "\x00") {
				t.Fatalf("got %q", page.Text)
			}
		}
	})
}
