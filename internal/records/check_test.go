package records_test

import (
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/records"
)

func TestF1NamelessRecordsAreCountedWithTheirLines(t *testing.T) {
	r := read(t, fact.YAML, `- site: Oslo
  tag: P1
  makers:
    - name: Fell
    - name: null
- site: Oslo
  makers: [{name: Norvane}]
`, `[{label: T, name: "${site}/${tag}", related: [{each: "$.makers[*]", label: M, name: "${name}", relationship: BY}]}]`)
	equal(t, "replies", said(r, 0), []string{"T Oslo/P1 | M Fell | Oslo/P1 -BY-> Fell | " + nameless, "M Norvane | " + nameless})
	hasFaults(t, r, fault(5, "gives no M, since ${name} is missing"), fault(6, "gives no T, since ${site}/${tag} is missing"))
}

func TestF2AFieldThatNoRecordHasIsReported(t *testing.T) {
	r := read(t, fact.CSV, "name,, site\nP1,x,\nP2,,Oslo\n",
		`[{label: T, name: "${name}", properties: {a: "${site}", b: "${town}"}, related: [{each: $.makers, label: M, name: "${.}", relationship: BY}]}]`, byName)
	_, unmatched, _ := r.Check()
	fields, under := []string{"column 2", "name", "site"}, "each $[*] in records[0]"
	equal(t, "unmatched", unmatched, [][]records.Unmatched{{
		{What: "${town} in records[0]", Fields: fields, Under: under},
		{What: "each $.makers in records[0].related[0]", Fields: fields, Under: under},
	}, nil})
}

func TestF6AListInTheWayPointsToEach(t *testing.T) {
	r := read(t, fact.YAML, "- name: a\n  owners: [{id: 1}]\n- name: [b, c]\n  owners: {id: 2}\n",
		`[{label: T, name: "${name}", properties: {owner: "${owners.id}"}, related: [{split: ";", label: O, name: "${name}", relationship: R}]}]`)
	equal(t, "replies", said(r, 0), []string{"T a | 2 × list or map in the place of a single value", "1 × list or map in the place of a single value | " + nameless})
	hasFaults(t, r, fault(1, "${owners.id} in records[0] meets a list or a map where it needs one value: select the items with each"), fault(1, "point each at the field to split"),
		fault(3, "${name} in records[0] meets a list"), fault(3, "split"))
}

func TestF8ARenamedListFindsNothing(t *testing.T) {
	r := read(t, fact.JSON, `{"groups": [{"name": "a"}], "about": {"version": 1}}`, `[{each: "$.teams[*]", label: T, name: "${name}"}]`)
	equal(t, "records", r.Records, 0)
	equal(t, "text", r.Text, fact.Text{})
	_, unmatched, _ := r.Check()
	equal(t, "unmatched", unmatched, [][]records.Unmatched{{
		{What: "each $.teams[*] in records[0]", Fields: []string{"about", "about.version", "groups"}},
		{What: "${name} in records[0]", Under: "each $.teams[*] in records[0]"},
	}})
}

func TestF10AClashNamesBothLines(t *testing.T) {
	const settings = `[{label: T, name: "${id}", properties: {v: "${v}"}}]`
	r := read(t, fact.CSV, "id,v\naB1,1\nother,1\nAb1 ,2\nAB1,1\n", settings)
	hasFaults(t, r, fault(4, "the records on line 2 and line 4 name the same T and differ in v"))

	// Between passages, their texts decide.
	swapped := passages(read(t, fact.CSV, "id,v\nAB1,1\nAb1 ,2\nother,1\naB1,1\n", settings))
	slices.Reverse(swapped)
	equal(t, "passages in another order", swapped, passages(r))
}

func TestF10TheWinnerWithinAPassageIgnoresOrder(t *testing.T) {
	const settings = `[{each: $, label: T, name: "${name}", related: [{each: "$.parts[*]", label: P, name: "${id}", properties: {v: "${v}"}, relationship: HAS}]}]`
	a := read(t, fact.YAML, "name: t\nparts:\n- {id: aB1, v: 1}\n- {id: Ab1, v: 2}\n- {id: Ab1, v: 3}", settings)
	b := read(t, fact.YAML, "name: t\nparts:\n- {id: Ab1, v: 3}\n- {id: Ab1, v: 2}\n- {id: aB1, v: 1}", settings)
	equal(t, "claims", claimsOf(t, a.Reply(0, 0)), claimsOf(t, b.Reply(0, 0)))
	hasFaults(t, a, fault(4, "line 3 and line 4"), fault(5, "line 3 and line 5"))
}

func TestFaultsAreBounded(t *testing.T) {
	faults, _, _ := read(t, fact.CSV, "name,v\n"+strings.Repeat(",1\n", 150), byName).Check()
	equal(t, "faults", len(faults), 101)
	equal(t, "the last", faults[100], fault(102, "50 more faults from here on are not listed: mend those above first"))
}
