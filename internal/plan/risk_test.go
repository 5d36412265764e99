package plan

import (
	"testing"

	"graphsync/fact"
)

func TestEmptiedAndCollapsed(t *testing.T) {
	const passes, held = ", collapsed, permit", ": held, collapsed, first report"
	copies := file("b c").holding("x").publish()
	check(t, []example{
		{"an emptied file passes the guard", refresh(a.emptied()), "a: changed, build blank, emptied, permit | emptied"},
		{"many emptied files are held", refresh(abc.emptied()), "a b c: held, emptied, first report | saves version blank, emptied since now"},
		{"bytes that have no text are emptied too", refresh(a.edited().sized(0)), "a: changed, build a2, emptied, permit"},
		{"an empty file has nothing to lose", refresh(a.emptied().publish().edited()), "a: changed, build blank2"},
		{"empty files may be given the same text", refresh(abc.emptied().publish()).again(abc.holding("x")), "a b c: changed, build x"},

		{"a file that keeps under a fifth of its text has collapsed", refresh(a.edited().sized(999)), "a: changed, build a2" + passes},
		{"one that keeps a fifth has not", refresh(a.edited().sized(1000)), "a: changed, build a2"},
		{"many collapsed files are held", refresh(abc.shrunk()), "a b c" + held + " | the same text as others"},

		{"three files that become the same have collapsed", refresh(abc.holding("x")), "a b c" + held + " | saves version x, collapsed since now"},
		{"it is their text that is compared", refresh(ab.holding("x"), published("c").holding("x").resaved()), "a b c" + held},
		{"two files may become the same", refresh(ab.holding("x")), "a b: changed, build x"},
		{"on a site, two may not", refresh(ab.holding("x"), website), "a b: changed, build x" + passes},
		{"copies may be edited alike", refresh(abc.holding("x").publish().edited(), website), "a b c: changed, build x2"},
		{"copies count as one", refresh(a.holding("y"), copies.holding("y")), "a b c: changed, build y"},
		{"a file that is only saved in another way is not at risk", refresh(a.holding("x").publish().resaved(), copies.resaved(), website), "a b c: changed, build x~"},
		{"nor is it when others take its text", refresh(a.resaved(), published("b c").holding("a")), "a: changed, build a~; b c: changed, build a" + passes},
		{"a file that joins two published ones has collapsed", refresh(a.holding("x"), copies).news(), "a: changed, build x" + passes},
		{"a file may join one", refresh(a.holding("b"), published("b")).news(), "a: changed, build b"},
		{"a page may not", refresh(a.holding("b"), published("b"), website).news(), "a: changed, build b" + passes},
		{"new pages may be the same", refresh(file("b c").holding("a2"), a.edited(), website), "a: changed, build a2; b c: added, build a2"},

		{"a collapsed file stays held when the others recover", refresh(abc.holding("x")).again(published("b c")), "a: held, collapsed; b c: unchanged"},
		{"it stays held under a new recipe", refresh(abc.holding("x")).again(published("b c"), newRecipe), "a: held, collapsed; b: changed, build b; c: changed, build c"},
		{"it stays held on another host", refresh(a.edited().heldElsewhere(fact.Collapsed)), "a: held, collapsed"},
		{"it stays held if its next version has collapsed too", refresh(a.shrunk().held(fact.Collapsed).edited()), "a: held, collapsed | saves version a22, collapsed since earlier"},
		{"it goes through with new text", refresh(a.holding("x").held(fact.Collapsed).holding("y")), "a: changed, build y | saves version y"},
	})
	checkValues(t, []value{
		{"a hold names the version that it keeps out", refresh(abc.shrunk()).steps[0].Row.Hold.SHA256, "a2"},
	})
}
