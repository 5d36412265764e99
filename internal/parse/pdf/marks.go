package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"graphsync/internal/parse/symbol"
)

// mark is a way of setting a character that changes what it says.
type mark uint8

const (
	raised mark = 1 << iota
	lowered
	struck
)

// mark finds what the characters of a line mean, beyond their codes.
func (t *textLayer) mark(d drawn) {
	runs := t.runs(d.span(), nil)
	for _, run := range runs {
		t.decode(run)
	}
	if len(runs) > 1 {
		t.markScripts(runs, d.turns)
	}
	t.markStruck(d)
}

// runs appends the parts of a range that are each drawn by one command, less the spaces around them.
func (t *textLayer) runs(s span, found []span) []span {
	blank := func(i int) bool { return t.characters[i] == dropped || unicode.IsSpace(t.characters[i]) }
	for s.start < s.end && blank(s.start) {
		s.start++
	}
	for s.start < s.end && blank(s.end-1) {
		s.end--
	}
	if s.start == s.end {
		return found
	}
	if half := (s.start + s.end) / 2; half > s.start && t.objects(s) > 1 {
		return t.runs(span{half, s.end}, t.runs(span{s.start, half}, found))
	}
	// Halving cuts a run into several, and each would have to be measured.
	if n := len(found) - 1; n >= 0 && s.end-found[n].start < 256 && t.objects(span{found[n].start, s.end}) == 1 {
		found[n].end = s.end
		return found
	}
	return append(found, s)
}

// decode replaces the codes of a symbol font with the characters that it draws, and counts what stays unknown.
func (t *textLayer) decode(run span) {
	characters := t.characters[run.start:run.end]
	unmapped := t.unmapped(run.start)
	font := ""
	if unmapped || slices.ContainsFunc(characters, isPrivate) || len(characters) <= 2 && characters[0] < 0x100 && (characters[0] > unicode.MaxASCII || t.standsAlone(run)) {
		font = familyOf(t.font(run.start))
	}
	for i, r := range characters {
		// The engine knows the codes of Symbol and of Zapf Dingbats, unless the file gives them as private.
		if symbol.IsFont(font) && (isPrivate(r) || r < 0x100 && r > ' ' && strings.Contains(font, "ings")) {
			r = symbol.Character(font, r)
			characters[i] = r
		} else if unmapped && !unicode.IsSpace(r) && r != dropped && t.unmapped(run.start+i) {
			r = utf8.RuneError
		}
		if r == utf8.RuneError || isPrivate(r) {
			t.unread++
		}
	}
}

func (t *textLayer) standsAlone(s span) bool {
	return (s.start == 0 || unicode.IsSpace(t.characters[s.start-1])) && (s.end == len(t.characters) || unicode.IsSpace(t.characters[s.end]))
}

func isPrivate(r rune) bool { return r >= 0xe000 && unicode.Is(unicode.Co, r) }

// familyOf turns a name such as "ABCDEF+Wingdings2-Regular" into "wingdings 2".
func familyOf(font string) string {
	font = strings.ToLower(font[strings.IndexByte(font, '+')+1:])
	font, _, _ = strings.Cut(strings.ReplaceAll(font, ",", "-"), "-")
	return strings.NewReplacer("wingdings2", "wingdings 2", "wingdings3", "wingdings 3").Replace(strings.TrimSuffix(font, "mt"))
}

// markScripts finds the runs that are set above or below the text that they touch. They must touch it,
// because the words of a recognised scan, and the cells of a table, also differ in size and height.
func (t *textLayer) markScripts(runs []span, turns int) {
	compare := func(run span, base, touching int) mark {
		a, b := t.at(run.start, turns), t.at(base, turns)
		if touch := t.at(touching, turns); max(a.left-touch.right, touch.left-t.at(run.end-1, turns).right) > b.height()/8 {
			return 0
		}
		smaller := a.height() < 0.9*b.height() && a.height() > 0.4*b.height()
		switch rise := (t.origin(run.start).turned(turns).bottom - t.origin(base).turned(turns).bottom) / b.height(); {
		case rise > 0.15 && rise < 0.8 && smaller:
			return raised
		case rise < -0.04 && rise > -0.5 && smaller:
			return lowered
		}
		return 0
	}
	differ := func(a, b int) bool { return t.at(a, turns).height() < 0.9*t.at(b, turns).height() }
	base := runs[0].start // the last run that is no script
	for i, run := range runs {
		var m mark
		if i > 0 && differ(run.start, base) {
			previous := runs[i-1].end - 1
			if t.marks[previous] != 0 && t.at(run.start, turns).distance(t.at(previous, turns)) < t.at(base, turns).height()/2 {
				m = compare(run, base, run.start) // a script of several words
			} else {
				m = compare(run, base, previous)
			}
		}
		if m == 0 && i+1 < len(runs) && differ(run.start, runs[i+1].start) {
			m = compare(run, runs[i+1].start, runs[i+1].start) // as in the name of an isotope
		}
		if m == 0 {
			base = run.start
		}
		for j := run.start; j < run.end; j++ {
			t.marks[j] = m
		}
	}
}

// markStruck finds the characters that a rule runs through. One that goes on far past the text belongs to a drawing.
func (t *textLayer) markStruck(d drawn) {
	s := d.span()
	area := t.at(s.start, d.turns).union(t.at(s.end-1, d.turns))
	for _, rule := range t.rules[d.turns].through(area) {
		if rule.left < area.left-area.height() || rule.right > area.right+area.height() {
			continue
		}
		for i := s.start; i < s.end; i++ {
			b := t.at(i, d.turns)
			if level := (rule.bottom - b.bottom) / b.height(); level > 0.33 && level < 0.7 && rule.left < b.middle() && b.middle() < rule.right && rule.width() > 0.7*b.width() {
				t.marks[i] |= struck
			}
		}
	}
}
