package simulator

import "testing"

// The known faults. Each is a narrow case of a check that otherwise holds.
const (
	passageNoteLost      check = "5: what others wrote on a passage goes with it"
	othersStayArchived   check = "5: what others wrote stays archived when its node returns by itself"
	holdIsPerHost        check = "7: a hold is not shared by hosts, nor kept without the state folder"
	purgedReturns        check = "8: purged words stay or return under another name"
	purgedStaysAdopted   check = "8: purged words stay in what was adopted or pruned"
	purgeErasesUnrelated check = "8: a purge erases what dedup archived"
)

// knownFaults has, for each, the shortest history that shows it.
func knownFaults() map[check]string {
	const five = `
		write a/d/f0.md 1
		write a/d/f1.md 2
		write a/d/f2.md 3
		write a/e/f3.md 4
		write a/e/f4.md 5
		write b/d/f0.md 6
		`
	return map[check]string{
		passageNoteLost: five + `refresh
			others passage 1
			write a/d/f0.md 7
			refresh`,
		othersStayArchived: five + `refresh
			others entity 3
			remove a/d/f2.md
			refresh
			write a/d/f2.md 3
			refresh`,
		holdIsPerHost: five + `refresh
			remove a/d
			refresh
			host 2
			write a/d/f0.md 1
			refresh`,
		purgedReturns: five + `refresh
			delete a/d/f0.md --purge --confirm
			move a/d/f0.md b/d/f1.md
			refresh`,
		purgedStaysAdopted: five + `others pipeline
			remove a/d/f0.md
			backfill --prune-unattributed --confirm
			write a/d/f0.md 1
			refresh
			delete a/d/f0.md --purge --confirm`,
		purgeErasesUnrelated: five + `refresh
			others vendors
			dedup --confirm
			delete a/d/f0.md --purge --confirm`,
	}
}

func testKnownFaults(t *testing.T, s stage) {
	for fault, script := range knownFaults() {
		t.Run(string(fault), func(t *testing.T) {
			outcome := s.play(t, parseScript(script))
			if outcome.violation != nil {
				t.Fatal(outcome)
			}
			if !outcome.known[fault] {
				t.Fatal("this history no longer shows the fault: take it off the list, and let its check fail")
			}
		})
	}
}
