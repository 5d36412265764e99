package plan

import (
	"testing"

	"graphsync/manifest"
)

// fails leaves the run with the record of all its Ops failing in the same way.
func (r run) fails(how Failure, answered ...manifest.Stage) run {
	var failures []Failure
	for _, how.Step = range r.steps {
		if how.Step.Op != nil {
			failures = append(failures, how)
		}
	}
	services := map[manifest.Stage]bool{}
	for _, stage := range answered {
		services[stage] = true
	}
	r.steps = r.policy.Fail(failures, services)
	return r
}

func TestFail(t *testing.T) {
	const charged, free = ": failed, first report | saves version x, boom since now, attempt 1", ": failed, first report | saves version x, boom since now"
	boom, away := Failure{Cause: "boom"}, Failure{Cause: "boom", Temporary: true}
	model := Failure{Cause: "boom", Service: manifest.Extract}
	one, two, kept := a.holding("x"), ab.holding("x"), a.oldRecipe().gone().restored()
	check(t, []example{
		{"a failure uses up an attempt", refresh(one).fails(boom), "a" + charged + " | boom"},
		{"a second failure keeps the first one's age", refresh(one.failed(1)).fails(boom), "a: failed | saves version x, boom since earlier, attempt 2"},
		{"the last attempt parks the document", refresh(one.failed(2)).fails(boom), "a: parked | saves version x, boom since earlier, attempt 3, parked"},
		{"after three runs it is not tried again", refresh(one).fails(boom).again().fails(boom).again().fails(boom).again(), "a: parked | saves nothing"},
		{"new bytes start with new attempts", refresh(a.edited().failed(2).holding("x")).fails(boom), "a" + charged},
		{"the row has the latest error", refresh(one.failed(1)).fails(Failure{Cause: "bang"}), "a: failed | saves version x, bang since earlier, attempt 2"},
		{"an outage uses up no attempt", refresh(one).fails(away), "a" + free},
		{"an outage does not park a document", refresh(one.failed(2)).fails(away), "a: failed | saves version x, boom since earlier, attempt 2"},
		{"a service that fails one document charges it", refresh(one).fails(model), "a" + charged},
		{"a service that fails several and answers none charges nobody", refresh(two).fails(model), "a b" + free},
		{"a service that answered others charges them", refresh(two).fails(model, manifest.Extract), "a b" + charged},
		{"another service's answers do not count", refresh(two).fails(model, manifest.Embed), "a b" + free},
		{"several documents that cannot be parsed are no outage", refresh(two).fails(boom), "a b" + charged},
		{"an error that was charged before is charged again", refresh(two.failed(1)).fails(model), "a b: failed | saves version x, boom since earlier, attempt 2"},
		{"an error that was never charged stays free", refresh(two.failed(0)).fails(model), "a b: failed | saves version x, boom since earlier"},
		{
			"a new error in an outage is free", refresh(two.failed(1)).fails(Failure{Cause: "bang", Service: manifest.Extract}),
			"a b: failed | saves version x, bang since earlier, attempt 1",
		},
		{"a failure that is never charged does not make another an outage", refresh(kept, published("b").holding("x")).fails(model), "a: failed, first report; b" + charged},
		{"a failed move is recorded under the new name", refresh(a.gone(), file("n").holding("a")).fails(boom), "n: failed, from a, first report"},
		{"a restored document uses up no attempts", refresh(kept).fails(boom), "a: failed, first report | saves no version, boom since now"},
		{"its second failure is reported too", refresh(kept).fails(boom).again().fails(Failure{Cause: "bang"}), "a: failed | bang | saves no version, bang since now"},
		{"a failure to relink is recorded beside a conflict", refresh(one, holdChanges).relink(a).fails(boom), "a: failed, first report | saves version x, conflict since now, boom since now"},
		{"a second failure at the same bytes has the latest error", refresh(a.failed(0).unseen()).relink(a).fails(Failure{Cause: "bang"}), "a: failed | saves version a, bang since earlier"},
		{
			"a failure to relink leaves the failure of the newer version", refresh(one.failed(3)).relink(a).fails(Failure{Cause: "bang"}),
			"a: failed | bang | saves version x, boom since earlier, attempt 3, parked",
		},
		{
			"a withheld move that fails is charged to its own bytes",
			refresh(a.oldExtractor().gone(), file("n").holding("a"), maxAttempts(1)).withhold(NewModel, "n").fails(boom).again(), "n: parked, from a",
		},
	})
}
