package prose

import (
	"strings"
	"testing"
)

// written takes rows with bars and cells with commas between them. A star marks a
// header cell, and "<" widens the cell before it. It puts bars between the paragraphs.
func written(t *testing.T, grid string) string {
	var table Table
	for line := range strings.SplitSeq(grid, "|") {
		var row Row
		for column, text := range strings.Split(line, ",") {
			if text == "<" {
				row[len(row)-1].Span++
				continue
			}
			text, marked := strings.CutPrefix(text, "*")
			row = append(row, Cell{Column: column, Span: 1, Text: text, Header: marked})
		}
		if err := table.Add(row); err != nil {
			t.Fatal(err)
		}
	}
	var w Writer
	w.Table(table.Rows)
	return strings.ReplaceAll(w.Take(), "\n\n", "|")
}

func TestTables(t *testing.T) {
	for _, c := range [][3]string{
		{"marked keys", "*Firma,Norvane|*Ort,Oslo", "Firma: Norvane|Ort: Oslo"},
		{"usual keys", "Supplier,Norvane|Contact,Dana Holt|City,Oslo", "Supplier: Norvane|Contact: Dana Holt|City: Oslo"},
		{"keys with colons", "Firma:,Norvane|Ort:,Oslo", "Firma: Norvane|Ort: Oslo"},
		{"form", "*Firma,Norvane,*Ort,Oslo|*Wer,Dana,*Zahl,4", "Firma: Norvane; Ort: Oslo|Wer: Dana; Zahl: 4"},
		{"values of mixed kinds", "Firma,Norvane|Wer,Dana|Zahl,400|Ort,Oslo", "Firma; Norvane|Wer; Dana|Zahl; 400|Ort; Oslo"},
		{"keys under a header", "Field,Value|Contact,Dana|City,Oslo", "Field: Contact; Value: Dana|Field: City; Value: Oslo"},
		{"bold first column", "*Ort,Art,Zahl|*Oslo,See,4|*Bergen,Berg,5", "Ort: Oslo; Art: See; Zahl: 4|Ort: Bergen; Art: Berg; Zahl: 5"},
		{"all bold", "*Ort,*Art|*Oslo,*See|*Bergen,*Berg", "Ort: Oslo; Art: See|Ort: Bergen; Art: Berg"},
		{"keys above a table", "*Firma,Norvane|*Ort,Oslo||*Art,*Zahl|Seal,4", "Firma: Norvane|Ort: Oslo|Art: Seal; Zahl: 4"},
		{"keys below a table", "*Art,*Zahl|Seal,4||*Firma,Norvane|*Ort,Oslo", "Art: Seal; Zahl: 4|Firma: Norvane|Ort: Oslo"},
		{"stacked and marked", "*Wer,*Wo|Dana,Oslo||*Firma,*Art|Norvane,Seals", "Wer: Dana; Wo: Oslo|Firma: Norvane; Art: Seals"},
		{"stacked with usual names", "Person,Team|Dana,Pumps||Supplier,City|Norvane,Oslo", "Person: Dana; Team: Pumps|Supplier: Norvane; City: Oslo"},
		{"narrow above wide", "*Wer,*Wo|Dana,Oslo||*Art,*Ort,*Zahl|Seal,Oslo,4", "Wer: Dana; Wo: Oslo|Art: Seal; Ort: Oslo; Zahl: 4"},
		{"stacked with no gap", "*Wer,*Wo|Dana,Oslo|*Art,*Zahl|Seal,4", "Wer: Dana; Wo: Oslo|Art: Seal; Zahl: 4"},
		{"gap in one table", "Person,Team|Dana,Pumps||Ivo,Seals|Bo,Seals", "Person: Dana; Team: Pumps|Person: Ivo; Team: Seals|Person: Bo; Team: Seals"},
		{"bold total", "*Art,*Zahl|Seal,4||*Sum,*4|Rest,0", "Art: Seal; Zahl: 4|Art: Sum; Zahl: 4|Art: Rest; Zahl: 0"},
		{"side by side", "Wer,Wo,,Art,Zahl|Dana,Oslo,,Seal,4|Ivo,Bergen", "Wer: Dana; Wo: Oslo|Wer: Ivo; Wo: Bergen|Art: Seal; Zahl: 4"},
		{"spacing column", "Wer,Wo,,Q1,Q2|Dana,Oslo,,3,4", "Wer: Dana; Wo: Oslo; Q1: 3; Q2: 4"},
		{"one year", "Ort,Art,2024|Oslo,Pumps,10", "Ort: Oslo; Art: Pumps; 2024: 10"},
		{"years as data", "Ada,1985,1990|Bo,1986,1991", "Ada; 1985; 1990|Bo; 1986; 1991"},
		{"amount like a year", "Seal,2000|Bolt,15", "Seal; 2000|Bolt; 15"},
		{"dates as data", "2020-01-02,Ada|2020-01-03,Bo", "2020-01-02; Ada|2020-01-03; Bo"},
		{"codes as data", "A-17,Hall 2|B-4,Hall 9", "A-17; Hall 2|B-4; Hall 9"},
		{"lines of notes", "Exported from Norvane|Do not edit", "Exported from Norvane|Do not edit"},
		{"unit given twice", "Pump,Mass (kg)|,kg|Fell,12", "Pump: Fell; Mass (kg): 12"},
		{"marked numbers", "*Bar,*10,*20|Fell,5,6", "Bar: Fell; 10: 5; 20: 6"},
		{"empty corner", ",Ort|Ada,Oslo|Bo,Bergen", "Ada; Ort: Oslo|Bo; Ort: Bergen"},
		{"empty corner and numbers", ",10,20,30|Fell,5,6,7", "Fell; 10: 5; 20: 6; 30: 7"},
		{"repeated groups", ",2023,2023|,Q1,Q2|Oslo,1,2", "Oslo; 2023 / Q1: 1; 2023 / Q2: 2"},
		{"unmerged groups", ",2023,,2024,|Ort,Q1,Q2,Q1,Q2|Oslo,1,2,3,4", "Ort: Oslo; 2023 / Q1: 1; 2023 / Q2: 2; 2024 / Q1: 3; 2024 / Q2: 4"},
		{"three rows", "Ort,Pay,<,<|Ort,Base,<,Bonus|Ort,Low,High,Bonus|Oslo,1,2,3", "Ort: Oslo; Pay / Base / Low: 1; Pay / Base / High: 2; Pay / Bonus: 3"},
		{"merged data under two rows", "Row,Class,<,<|Row,A,<,B|R1,yes,no,yes|R2,no,no,no", "Row: R1; Class / A: yes; Class / A: no; Class / B: yes|Row: R2; Class / A: no; Class / A: no; Class / B: no"},
		{"units", "Pump,Flow,Head|,m³/h,[m]|Fell,12,8", "Pump: Fell; Flow (m³/h): 12; Head [m]: 8"},
		{"units as data", "Item,Unit,Count|Sand,kg,4|Rope,m,5", "Item: Sand; Unit: kg; Count: 4|Item: Rope; Unit: m; Count: 5"},
	} {
		if got := written(t, c[1]); got != c[2] {
			t.Errorf("%s:\ngot  %q\nwant %q", c[0], got, c[2])
		}
	}
}
