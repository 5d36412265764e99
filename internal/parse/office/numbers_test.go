package office

import "testing"

func TestDisplay(t *testing.T) {
	const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"General", 0.30000000000000004, "0.3"},
		{"General", -4915112345678, "-4915112345678"},
		{"@", 12, "12"},
		{"0.00", 2.675, "2.68"},
		{"0.0#", -2, "-2.0"},
		{"00000", 501, "00501"},
		{"000-0000", 5550123, "555-0123"},
		{"0%", 0.07, "7%"},
		{`#,##0.00\ [$€-407]`, 1234567.5, "1,234,567.50 €"},
		{`0.0,," m"`, 2500000, "2.5 m"},
		{`0" days"`, 3, "3 days"},
		{"0;[Red]0", -3, "-3"},
		{accounting, -1200, "$(1,200.00)"},
		{accounting, 0, "$-"},
		{"0.00E+00", 12345, "12345"},
		{"# ?/?", 1.5, "1.5"},
		{"[<10]0.0;0", 3.25, "3.25"},
		{`"unclosed`, 1, "unclosed"},
		{"dd/mm/yyyy", 43904, "14/03/2020"},
		{"[$-409]dddd, mmmm d, yy;@", 43904, "Saturday, March 14, 20"},
		{"YYYY-MM-DD HH:MM:SS", 43904.5104166666, "2020-03-14 12:15:00"},
		{"h:mm AM/PM", 0.0034722222, "12:05 AM"},
		{"[h]:mm", 1.5, "36:00"},
		{"mm:ss.0", 61.5 / secondsPerDay, "01:01.5"},
		{"yyyy-mm-dd", 1, "1900-01-01"},
		{"yyyy-mm-dd", -1, "-1"},
	} {
		if got := parseFormat(c.code).display(c.value, false); got != c.want {
			t.Errorf("%v as %s: got %q, want %q", c.value, c.code, got, c.want)
		}
	}
	if got := parseFormat("yyyy-mm-dd").display(42442, true); got != "2020-03-14" {
		t.Errorf("counting from 1904: got %q", got)
	}
}
