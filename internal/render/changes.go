package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/diff"
	"graphsync/internal/result"
)

// SayChanges prints each document's changes in the order of their runs.
func (p Printer) SayChanges(all result.Changes) {
	var documents result.Counts
	var facts result.Tally
	for _, d := range all.Documents {
		documents.Add(d.Action, 1)
		for _, c := range d.Facts {
			facts.Count(c.Action)
		}
	}
	if len(all.Documents) < all.Total {
		p.Say("%s: %s of %s: %s", Span(all), Number(len(all.Documents)), Plural(all.Total, "document"), cmp.Or(DocumentCounts(documents), "none"))
	} else {
		p.Say("%s: %s", Span(all), cmp.Or(DocumentCounts(documents), "no changes"))
	}
	if line := counts(count{facts.Added, "added"}, count{facts.Changed, "changed"}, count{facts.Removed, "withdrawn"}); line != "" {
		p.Say("facts: %s", line)
	}
	if all.Since.At.IsZero() {
		p.Say("the history starts with %s", run(all.Start))
	}
	detailed := true
	for _, d := range all.Documents {
		was := detailed
		if detailed = len(d.Facts)+len(d.Sentences) > 0 || d.Incomplete; was || detailed {
			p.Say("")
		}
		p.sayDocumentChange(d)
	}
	p.SayNotices(all.Notices)
}

// Span names the two runs that are compared.
func Span(all result.Changes) string {
	if all.Since.At.IsZero() {
		return "from the start of the history to " + run(all.Until)
	}
	return "after " + run(all.Since) + " to " + run(all.Until)
}

func run(m result.Moment) string {
	if m.At.IsZero() {
		return fmt.Sprint("run ", m.Run)
	}
	return fmt.Sprintf("run %d (%s)", m.Run, Moment(m.At))
}

func (p Printer) sayDocumentChange(d result.DocumentChange) {
	line := string(d.Action) + " " + d.ID
	if d.From != "" {
		line += " from " + d.From
	}
	if d.Title != "" {
		line += ": " + d.Title
	}
	p.Say("%s", line)
	if d.Incomplete {
		p.Say("  the state folder lacks some of its versions, as after a purge or for another host's source, so their changes are left out")
	}
	moments := map[int64]result.Moment{}
	facts, sentences := map[int64][]result.Change{}, map[int64][]result.SentenceChange{}
	for _, c := range d.Facts {
		moments[c.Run], facts[c.Run] = c.Moment, append(facts[c.Run], c)
	}
	for _, s := range d.Sentences {
		moments[s.Run], sentences[s.Run] = s.Moment, append(sentences[s.Run], s)
	}
	for _, run := range slices.Sorted(maps.Keys(moments)) {
		p.Say("  %s, run %d", Day(moments[run].At), run)
		p.sayEdits(d.ID, facts[run], sentences[run])
	}
}

// sayEdits leaves out a sentence that a fact has quoted, and a quotation that the fact before had too.
func (p Printer) sayEdits(document string, facts []result.Change, sentences []result.SentenceChange) {
	quoted, last := map[string]bool{}, ""
	for _, c := range facts {
		p.Say("    %s", Fact(c, document))
		q := cmp.Or(c.After, c.Before)
		if line := quotation(q, document); line != last {
			last = line
			p.Say("        %s", line)
		}
		quoted["-"+words(c.Before)], quoted["+"+words(c.After)] = true, true
	}
	heading := ""
	for _, s := range sentences {
		if (s.Before == nil || quoted["-"+s.Before.Words]) && (s.After == nil || quoted["+"+s.After.Words]) {
			continue
		}
		if under := section(cmp.Or(s.After, s.Before), fact.Lines{}); under != heading {
			heading = under
			p.Say("    %s:", under)
		}
		p.saySentence("      ", words(s.Before), words(s.After))
	}
}

func words(q *result.Citation) string {
	if q == nil {
		return ""
	}
	return q.Words
}

// saySentence prints the old and the new words, with what differs in bold.
func (p Printer) saySentence(indent, was, is string) {
	var oldMarks, newMarks [][2]int
	if was != "" && is != "" {
		o, n := 0, 0
		for _, part := range diff.Words(was, is) {
			oldEnd, newEnd := o+len([]rune(part.Was)), n+len([]rune(part.Is))
			if part.Differs {
				oldMarks, newMarks = append(oldMarks, [2]int{o, oldEnd}), append(newMarks, [2]int{n, newEnd})
			}
			o, n = oldEnd, newEnd
		}
	}
	if was != "" {
		p.SayMarked(indent+"- ", was, oldMarks)
	}
	if is != "" {
		p.SayMarked(indent+"+ ", is, newMarks)
	}
}

// section says where in its document a passage is.
func section(q *result.Citation, span fact.Lines) string {
	return "in " + cmp.Or(Within(q.Headings, q.Page, span), "the text")
}

// quotation names the passage's document unless it is the given one.
func quotation(q *result.Citation, document string) string {
	text := "“" + q.Words + "”"
	if q.PassageOnly {
		text = "(passage only) “" + PassageStart(q.Words) + "”"
	}
	if q.Document != document {
		return text + " in " + Place(q.Document, q.Page)
	}
	return strings.TrimSuffix(text+" "+section(q, q.Lines), " in the text")
}

// Fact describes a change on one line. It leaves out the subject if that is the Page of the given document.
func Fact(c result.Change, document string) string {
	line := Sign(c.Action)
	if c.Key != document || c.Relationship+c.Property == "" {
		line += " " + c.Entity.String()
	}
	if c.To != nil {
		line += " " + c.Relationship + " " + c.To.String()
	}
	switch {
	case c.Property == "":
		return line
	case c.Was == c.Is:
		return fmt.Sprintf("%s %s = %s, in which the masked part changed", line, c.Property, c.Is)
	case len(c.Through) > 0 && !slices.ContainsFunc(append([]result.DatedValue{{Value: c.Was}, {Value: c.Is}}, c.Through...), isLong):
		line += fmt.Sprintf(" %s: %s", c.Property, cmp.Or(c.Was, "none"))
		for _, between := range c.Through {
			line += fmt.Sprintf(" → %s (%s)", cmp.Or(between.Value, "none"), Day(between.At))
		}
		return line + " → " + string(cmp.Or(c.Is, "none"))
	case c.Action == result.Changed:
		was, is := diff.Values(c.Was, c.Is)
		return fmt.Sprintf("%s %s: %s → %s", line, c.Property, was, is)
	}
	return fmt.Sprintf("%s %s = %s", line, c.Property, cmp.Or(c.Is, c.Was))
}

func isLong(v result.DatedValue) bool { return v.Value.Brief() != string(v.Value) }

// Sign marks what was added, changed or taken away.
func Sign(action result.Action) string {
	return cmp.Or(map[result.Action]string{result.Added: "+", result.Changed: "~"}[action], "-")
}

// SayWithdrawals prints what the graph has lost, with the change that took it and the words that had stated it.
func (p Printer) SayWithdrawals(all []result.Withdrawal) {
	cause, last := "", ""
	for _, w := range all {
		if line := fmt.Sprintf("withdrawn in %s by %s: %s", run(w.Moment), w.Document, w.Reason); line != cause {
			cause, last = line, ""
			p.Say("%s", line)
		}
		p.Say("  %s", Fact(w.Change, ""))
		if line := quotation(w.Before, ""); line != last {
			last = line
			p.Say("      was stated by %s", line)
		}
	}
}

// SayEvent prints what one run did to what a document says. A value that was withdrawn and given anew is one line.
func (p Printer) SayEvent(e result.Event) {
	if e.Expired {
		p.Say("  the state folder lacks the versions to compare")
	}
	bare := func(s result.Statement) result.Statement {
		return result.Statement{Entity: result.Mention{Type: s.Entity.Type}, Key: s.Key, Relationship: s.Relationship, To: result.Mention{Type: s.To.Type}, ToKey: s.ToKey, Property: s.Property}
	}
	added := slices.Clone(e.Added)
	for _, s := range e.Withdrawn {
		at := slices.IndexFunc(added, func(other result.Statement) bool { return s.Property != "" && bare(other) == bare(s) })
		if at < 0 {
			p.Say("  - %s", s)
			continue
		}
		was, is := diff.BriefValues(s.Value, added[at].Value)
		p.Say("  ~ %s %s: %s → %s", result.Statement{Entity: s.Entity, Relationship: s.Relationship, To: s.To}, s.Property, was, is)
		added = slices.Delete(added, at, at+1)
	}
	List(p, added, len(added)+e.AddedCount-len(e.Added)+e.WithdrawnCount-len(e.Withdrawn), len(added), func(s result.Statement) { p.Say("  + %s", s) })
	if e.SentenceCount > 0 {
		p.Say("  in the text:")
	}
	List(p, e.Sentences, e.SentenceCount, len(e.Sentences), func(s result.Rewording) { p.saySentence("    ", s.Was, s.Is) })
}

// PassageStart cuts a passage for a line of its own. The JSON has all of it.
func PassageStart(text string) string {
	const width = 200
	return fact.Clip(text, width)
}

// Lines is empty for a format that has none.
func Lines(l fact.Lines) string {
	switch first, last := l[0], l[1]; {
	case first != last:
		return fmt.Sprintf("lines %d-%d", first, last)
	case first > 0:
		return fmt.Sprintf("line %d", first)
	}
	return ""
}
