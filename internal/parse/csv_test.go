package parse_test

import (
	"strings"
	"testing"

	"graphsync/fact"
)

func TestCSV(t *testing.T) {
	const people = "Name: Ada; Born: 1985\n\nName: Bo; Born: 1990"
	check(t, fact.CSV, []example{
		{name: "commas", data: "Name,Born\nAda,1985\nBo,1990", want: people},
		{name: "Excel in Europe", data: "\xef\xbb\xbfName;Born\r\nAda;1985\r\nBo;1990\r\n;\r\n", want: people},
		{name: "tabs", data: "Name\tBorn\nAda\t1985\nBo\t1990\n", want: people},
		{name: "bars", data: "Name | Born\nAda | 1985\nBo | 1990\n", want: people},
		{name: "fenced", data: "```csv\nName,Born\nAda,1985\nBo,1990\n```\n", want: people},
		{name: "sep line", data: "sep=:\nName:Born\nAda:1985\nBo:1990\n", want: people},
		{name: "empty rows and columns", data: "\n,Name,Born,\n\n,Ada,1985,\n,,,\n,Bo,1990,\n", want: people},
		{name: "repeated header", data: "Name,Born\nAda,1985\nName,Born\nBo,1990\n", want: people},
		{name: "title", data: "Staff, by age\n\nName;Born\nAda;1985\nBo;1990\n", want: paragraphs("Staff, by age", people)},
		{name: "padded title", data: "Staff,\nName,Born\nAda,1985\nBo,1990\n", want: paragraphs("Staff", people)},
		{name: "lines about the export", data: "By,Kim\n\nName,City,Role\nAda,Oslo,chief\n", want: paragraphs("By; Kim", "Name: Ada; City: Oslo; Role: chief")},
		{name: "groups above the header", data: "Who,Pay,\nName,Base,Bonus\nAda,10,2\n", want: paragraphs("Who; Pay", "Name: Ada; Base: 10; Bonus: 2")},
		{name: "decimal commas", data: "Item;Price, net\nTea;1,5\nJam;2,25\n", want: paragraphs("Item: Tea; Price, net: 1,5", "Item: Jam; Price, net: 2,25")},
		{name: "quotes", data: "Name, Note\n\"Lee, A\", \"said \"\"no\"\"\ntwice\"\n", want: `Name: Lee, A; Note: said "no" twice`},
		{name: "stray quote", data: "Item,Size\ndisk,5\" wide\ntape,long\n", want: paragraphs(`Item: disk; Size: 5" wide`, "Item: tape; Size: long")},
		{name: "quotes in TSV", data: "Who\tSaid\nAda\t\"No\" twice\n", want: `Who: Ada; Said: "No" twice`},
		{name: "one column", data: "Note\nplain\none; two\nmore\n", want: paragraphs("Note: plain", "Note: one; two", "Note: more")},
		{name: "one column with a separator in every value", data: "Task\nDrain; close\nLift; check\n", want: paragraphs("Task: Drain; close", "Task: Lift; check")},
		{name: "one column of names", data: "Name\nHolt, Dana\nByron, Ada\n", want: paragraphs("Name: Holt, Dana", "Name: Byron, Ada")},
		{name: "one column of decimals", data: "Price\n1,5\n2,25\n", want: paragraphs("Price: 1,5", "Price: 2,25")},
		{name: "title right above", data: "Staff\nName, Born\nAda, 1985\nBo, 1990\n", want: paragraphs("Staff", people)},
		{name: "index of pandas", data: ",City\nAda,Oslo\nBob,Bergen\n", want: paragraphs("Ada; City: Oslo", "Bob; City: Bergen")},
		{name: "no header", data: "Ada,1985\nBo,1990\n", want: paragraphs("Ada; 1985", "Bo; 1990")},
		{name: "years as names", data: "Town,2020,2021\nOslo,5,6\n", want: "Town: Oslo; 2020: 5; 2021: 6"},
		{name: "numbered columns", data: "0,1,2\na,b,c\n", want: "0: a; 1: b; 2: c"},
		{name: "header only", data: "Name,Born\n", want: "Name; Born"},
		{name: "empty column", data: "Name,Born,Died\nAda,1985,\n", want: paragraphs("Name: Ada; Born: 1985", "Died")},
		{name: "second table", data: "Name,Born\nAda,1985\nBo,1990\n\nPumps\nModel,Bar\nZX,10\n", want: paragraphs(people, "Pumps", "Model: ZX; Bar: 10")},
		{name: "gap before a missing value", data: "Name,Born\nAda,1985\n\nCy,n/a\nBo,1990\n", want: paragraphs("Name: Ada; Born: 1985", "Name: Cy; Born: n/a", "Name: Bo; Born: 1990")},
		{name: "unquoted separator", data: "Name,Born\nAda,1985\nLee, Bo,1990\n", refusal: "line 3 has 3 fields"},
		{name: "open quote", data: "Name,Born\nAda,1985\n\"Bo,1990\nCy,1991\n", refusal: "line 3 has a quote"},
		{name: "open quote after the header", data: "Name;Born\nAda;\"1985\nBo;1990\n", refusal: "line 2 has a quote"},
		{name: "names that swell the text", data: strings.Repeat("n", 299) + "\n" + strings.Repeat("a\n", 30_000), refusal: "8 MiB"},
	})
}
