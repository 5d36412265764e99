package office

import (
	"strings"
	"testing"
)

func TestWordTableHeaders(t *testing.T) {
	bold := func(text string) string { return p(styledRun("<b/>", text)) }
	record := func(properties string, key func(string) string) string {
		return table(properties, []string{key("Supplier"), para("Norvane")}, []string{key("Contact"), para("Dana")}, []string{key("City"), para("Oslo")})
	}
	years := func(properties string, name func(string) string) string {
		return table(properties, []string{name("Site"), name("Item"), name("2024")}, []string{para("Oslo"), para("Pumps"), para("10")})
	}
	const keyed, named = "Supplier: Norvane|Contact: Dana|City: Oslo", "Site: Oslo; Item: Pumps; 2024: 10"
	check(t, Word, wordParts, []example{
		{name: "bold keys", body: record(tag("tblPr", val("tblLook", "04A0")), bold), want: keyed},
		{name: "marked keys", body: record(tag("tblPr", `<tblLook firstRow="0" firstColumn="1"/>`), para), want: keyed},
		{name: "bold names", body: years("", bold), want: named},
		{name: "repeated row", body: strings.Replace(years("", para), "<tr>", "<tr><trPr><tblHeader/></trPr>", 1), want: named},
		{name: "row set off by a style", body: years(tag("tblPr", val("tblStyle", "Banded"), val("tblLook", "04A0")), para), want: named},
		{name: "marks of a new table", want: "Ada; 1985|Bob; 1990",
			body: table(tag("tblPr", val("tblLook", "04A0")), []string{para("Ada"), para("1985")}, []string{para("Bob"), para("1990")})},
	})
}

func TestSlideTableHeaders(t *testing.T) {
	check(t, Slides, slideParts, []example{
		{name: "first row", want: "Site: Oslo; Item: Pumps; 2024: 10", body: table(tag(`tblPr firstRow="1"`, tag("tableStyleId", "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}")),
			[]string{para("Site"), para("Item"), para("2024")}, []string{para("Oslo"), para("Pumps"), para("10")})},
		{name: "first column", want: "Supplier: Norvane|Contact: Dana", body: table(`<tblPr firstCol="1"/>`,
			[]string{para("Supplier"), para("Norvane")}, []string{para("Contact"), para("Dana")})},
	})
}
