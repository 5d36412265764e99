package records_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
	"graphsync/internal/records"
	"graphsync/internal/redact"
)

func FuzzRecords(f *testing.F) {
	formats := []fact.Format{fact.YAML, fact.JSON, fact.JSONL, fact.CSV}
	f.Add("- &a {name: a, v: [1, 'x;y']}\n- <<: *a\n  w: |\n    Holt\n    b\n---\nk: {name: \"c\"}\n", uint8(0), uint8(20))
	f.Add(`{"a": [{"name": "Holt", "v": "x;\ny"}, 1.10, null], "b": {}}`, uint8(1), uint8(9))
	f.Add("{\"name\": 1}\n[true]\n", uint8(2), uint8(200))
	f.Add("Title\n\nname,,v\na,1,\"x;\ny\"\nHolt,,2\n", uint8(3), uint8(12))
	f.Add(",0\n0,0", uint8(3), uint8(46))
	all := extractors(f, `[{label: T, name: "${name}", properties: {v: "${v}", w: "${@}-${v.w}"}, related: [{each: $.v, split: ";", label: U, name: "${.}", relationship: R}]}]`,
		`[{each: "$..[?@.name]", label: T, name: "${name}"}]`)
	mask := masking(f, redact.Rule{Match: `Holt|1\n.`})
	f.Fuzz(func(t *testing.T, data string, format, size uint8) {
		in := records.Input{Data: []byte(data), Format: formats[int(format)%len(formats)], MaxChars: int(size) + 1, Mask: mask}
		r, err := records.Read(t.Context(), in, all)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") && !strings.HasPrefix(err.Error(), "binary") {
				t.Fatalf("an error without a line: %v", err)
			}
			return
		}
		r.Check()
		lines, most := r.Text.LinesOf(r.Spans), strings.Count(data, "\n")+strings.Count(data, "\r")+1
		for span, text := range passages(r) {
			if text == "" || !utf8.ValidString(text) || utf8.RuneCountInString(text) > in.MaxChars || strings.Contains(text, "Holt") {
				t.Fatalf("the passage %q", text)
			}
			if lines[span][0] < 1 || lines[span][1] > most {
				t.Fatalf("%q is on lines %v of %d", text, lines[span], most)
			}
			reply := r.Reply(0, span)
			for _, e := range reply.Entities {
				if e.Name == "" || strings.Contains(e.Name, "Holt") || reply.Validate() != nil {
					t.Fatalf("the reply %v", reply)
				}
			}
		}
		if settings, err := records.Suggest(in.Data, in.Format); err == nil {
			in.Mask = nil
			suggested, entities := readInput(t, in, settings), 0
			for span := range suggested.Spans {
				entities += len(suggested.Reply(0, span).Entities)
			}
			if entities == 0 {
				t.Fatalf("no entity from\n%s", settings)
			}
		}
	})
}
