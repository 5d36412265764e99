package simulator

import (
	"fmt"

	"github.com/google/go-cmp/cmp"
)

// check is a way to break the promise. A number is that of a guarantee in docs/design.md.
type check string

const (
	notAFirstBuild  check = "a refresh exits 0 and the graph is not a first build's"
	neverSettles    check = "with nothing wrong, a refresh does not exit 0"
	commandFails    check = "a command fails for no reason"
	failureIgnored  check = "a command hides the failure of a step"
	wrongAnswer     check = "a question gets a wrong answer"
	wrongHistory    check = "changes is not the difference of two exports"
	dropLeavesNodes check = "a drop leaves nodes of the collection"
	wrongDecision   check = "an operator's decision is lost, or made up"

	notCorrected       check = "the graph does not follow today's corrections"
	badCorrectionsPass check = "a faulty file of corrections does not stop a command"

	unfoundedClaim check = "1: a passage claims what it does not say"
	wrongFold      check = "1: a fact is not what its passages claim"
	wrongQuotation check = "1: a quotation does not state the fact"

	paidTwice  check = "2: a text is paid for twice"
	paidInVain check = "2: a model is asked about a passage that it is not for"

	wrongChange check = "3: a document changes without cause"
	prunedBlind check = "3: pruning takes what a missing source would account for"

	halfDocument check = "4: a document is neither old nor new"

	othersLost      check = "5: what others wrote is lost"
	othersNotBack   check = "5: what others wrote is not back with its node"
	previewChanges  check = "6: a preview or a question changes something"
	guardPassed     check = "7: too many documents go unconfirmed"
	holdIgnored     check = "7: a held document goes unconfirmed"
	holdUnshared    check = "7: the graph does not have the holds"
	falseHold       check = "7: a few losses are held"
	notRestorable   check = "7: a document goes and cannot be restored"
	purgedWordsStay check = "8: purged words stay"
	purgedReturns   check = "8: a copy of a purged document is published"

	readableByOthers check = "other users can read a file of the state folder"
)

// violation is a check that failed. It ends a history.
type violation struct {
	check  check
	detail string
}

func (w *world) check(ok bool, c check, format string, args ...any) {
	if !ok {
		panic(violation{c, fmt.Sprintf(format, args...)})
	}
}

func (w *world) checkSame(got, want string, c check, what string) {
	if got != want {
		w.check(false, c, "%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}
