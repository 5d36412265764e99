package fact

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxJoined is the length, in characters, at which a property that joins several values is cut.
// A first value that is longer stays whole, and stands alone.
const MaxJoined = 2000

// A tally keeps some votes after the winning one, up to these limits, so that
// retracting the winner seldom means reading the claims again.
const (
	maxVotes     = 8
	maxVoteBytes = 2048
)

// Folding holds the settings that turn claims into properties.
type Folding struct {
	NameProperty string
	// Join lists the properties whose distinct values are joined by line breaks.
	// For all others the claim with the smallest source id wins.
	Join []string
}

// Equal reports whether two foldings give the same properties.
func (f Folding) Equal(other Folding) bool {
	return f.NameProperty == other.NameProperty &&
		slices.Equal(slices.Sorted(slices.Values(f.Join)), slices.Sorted(slices.Values(other.Join)))
}

// Properties returns a claim's values, with its name under the name property.
func (f Folding) Properties(c Claim) Values {
	values := make(Values, len(c.Values)+1)
	maps.Copy(values, c.Values)
	values[f.NameProperty] = String(c.Name)
	return values
}

// Vote is one passage's value for one property.
type Vote struct {
	Source string
	Value  Value
}

// Tally folds the claims on one entity or relationship into one value for each
// property. It keeps only the votes with the smallest source ids, so its size
// does not grow with the number of claims.
type Tally struct {
	join  []string
	ranks map[string]*rank
}

// rank holds the votes that a tally keeps for one property.
type rank struct {
	votes []Vote // sorted by source id
	more  bool   // there may be votes that were not kept
	stale bool   // a vote that was not kept may now decide the value
}

// Tally resumes from the text that Encode gave, or starts afresh from "".
func (f Folding) Tally(encoded string) Tally {
	t := Tally{join: f.Join, ranks: map[string]*rank{}}
	for line := range strings.SplitSeq(encoded, "\n") {
		fields := strings.Split(line, "\t")
		if len(fields) < 2 {
			continue
		}
		r := &rank{more: fields[1] == "+"}
		for i := 2; i+1 < len(fields); i += 2 {
			r.votes = append(r.votes, Vote{Value(fields[i]).Text(), Value(fields[i+1])})
		}
		t.ranks[Value(fields[0]).Text()] = r
	}
	return t
}

// Encode writes one line of tab-separated fields for each property: its name, then
// "+" if votes were left out or else "=", then each vote's source and value.
// Names, sources and values are in JSON, so they hold no tab or line break.
func (t Tally) Encode() string {
	var out strings.Builder
	for _, property := range slices.Sorted(maps.Keys(t.ranks)) {
		r := t.ranks[property]
		if len(r.votes) == 0 {
			continue
		}
		mark := "\t="
		if r.more {
			mark = "\t+"
		}
		out.WriteString(string(String(property)) + mark)
		for _, vote := range r.votes {
			out.WriteString("\t" + string(String(vote.Source)) + "\t" + string(vote.Value))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Add counts a passage's values. Stale properties must be recounted first.
func (t Tally) Add(source string, values Values) {
	for property, value := range values {
		r := t.ranks[property]
		if r == nil {
			r = &rank{}
			t.ranks[property] = r
		}
		r.add(Vote{source, value}, slices.Contains(t.join, property))
	}
}

func (r *rank) add(vote Vote, joined bool) {
	at, _ := slices.BinarySearchFunc(r.votes, vote, compareVotes)
	if !joined && r.more && at == len(r.votes) {
		return // a vote that was not kept may sort before this one
	}
	r.votes = slices.Insert(r.votes, at, vote)
	kept, size := r.votes[:0], 0
	for _, v := range r.votes {
		switch {
		case joined && (size > MaxJoined || slices.ContainsFunc(kept, func(k Vote) bool { return k.Value == v.Value })):
			r.more = true
		case joined:
			kept, size = append(kept, v), size+utf8.RuneCountInString(v.Value.Text())+1
		case len(kept) == maxVotes || size > maxVoteBytes:
			r.more = true
		default:
			kept, size = append(kept, v), size+len(v.Source)+len(v.Value)
		}
	}
	r.votes = kept
}

// Retract takes back a passage's values. It can leave properties stale.
func (t Tally) Retract(source string) {
	for property, r := range t.ranks {
		if at, found := slices.BinarySearchFunc(r.votes, Vote{Source: source}, compareVotes); found {
			r.votes = slices.Delete(r.votes, at, at+1)
			r.stale = r.stale || r.more && (len(r.votes) == 0 || slices.Contains(t.join, property))
		}
	}
}

// Stale lists the properties whose value depends on votes that were not kept.
func (t Tally) Stale() []string {
	var stale []string
	for property, r := range t.ranks {
		if r.stale {
			stale = append(stale, property)
		}
	}
	return stale
}

// Recount replaces a property's votes. The given votes must be those with the
// smallest source ids, and all says that there are no others. It reports whether
// they decide the value; if not, call it again with more votes.
func (t Tally) Recount(property string, votes []Vote, all bool) bool {
	r, joined := &rank{}, slices.Contains(t.join, property)
	for _, vote := range votes {
		r.add(vote, joined)
	}
	r.more = r.more || !all
	r.stale = !all && (len(r.votes) == 0 || joined && utf8.RuneCountInString(r.joined()) < MaxJoined)
	t.ranks[property] = r
	return !r.stale
}

// Values returns the folded properties.
func (t Tally) Values() Values {
	values := make(Values, len(t.ranks))
	for property, r := range t.ranks {
		switch {
		case len(r.votes) == 0:
		case slices.Contains(t.join, property) && len(r.votes) > 1:
			text := []rune(r.joined())
			values[property] = String(string(text[:min(len(text), MaxJoined)]))
		default:
			values[property] = r.votes[0].Value
		}
	}
	return values
}

// ConsistentWith reports whether the stored votes in encoded agree with t, which
// must be a full recount. Retractions can leave fewer votes stored than t keeps,
// so the stored ones need only be the first of t's.
func (t Tally) ConsistentWith(encoded string) bool {
	other := Folding{Join: t.join}.Tally(encoded)
	for property, r := range other.ranks {
		full := t.ranks[property]
		if full == nil || len(r.votes) == 0 || len(r.votes) > len(full.votes) || !slices.Equal(r.votes, full.votes[:len(r.votes)]) {
			return false
		}
		if !r.more && (full.more || len(r.votes) < len(full.votes)) {
			return false
		}
	}
	return len(other.ranks) == len(t.ranks)
}

// Winners returns the sources that a property's value comes from.
func (t Tally) Winners(property string) []string {
	var sources []string
	if r := t.ranks[property]; r != nil {
		for _, vote := range r.votes {
			sources = append(sources, vote.Source)
			if !slices.Contains(t.join, property) {
				break
			}
		}
	}
	return sources
}

func (r *rank) joined() string {
	texts := make([]string, len(r.votes))
	for i, vote := range r.votes {
		texts[i] = vote.Value.Text()
	}
	return strings.Join(texts, "\n")
}

// compareVotes orders votes by source id, in code points, as Neo4j does.
func compareVotes(a, b Vote) int { return strings.Compare(a.Source, b.Source) }
