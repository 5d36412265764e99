package split

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"unicode"
	"unicode/utf8"
)

// atom is a range of bytes that is never cut.
type atom struct {
	start, end int
	// strength is that of the boundary before it: a level in the top byte, and
	// a hash below.
	strength uint64
}

// level is a kind of boundary. Text is cut at a level only if it does not fit
// after cutting at those above.
type level uint64

const (
	afterHeading level = iota
	betweenRunes
	betweenWords
	betweenSentences
	betweenLines
	withinFence
	aroundFence
	betweenBlocks
	beforeHeading
)

const levelShift = 56

type cutter struct {
	text     string
	bytes    []byte
	maxChars int
	fences   []fence
	atoms    []atom
	// heading is set while the last atom is one.
	heading bool
}

func atomsOf(text string, maxChars int) []atom {
	c := cutter{text: text, maxChars: maxChars}
	start, end := c.trim(0, len(text))
	switch {
	case start == end:
		return nil
	case c.fits(start, end):
		return []atom{{start: start, end: end}}
	}
	c.bytes, c.fences = []byte(text), findFences(text)
	c.cut(start, end, betweenBlocks, 0)
	return c.atoms
}

// cut adds the atoms of a range that does not fit. The first of them has the
// strength of the boundary before the whole range.
func (c *cutter) cut(start, end int, at level, strength uint64) {
	from, first := start, true
	piece := func(to int) {
		s, e := c.trim(from, to)
		if from = to; s == e {
			return
		}
		if !first {
			kind := at
			if at == betweenBlocks && c.text[s] == '#' && isATX(c.text[s:e]) {
				kind = beforeHeading
			}
			strength = uint64(kind)<<levelShift | c.hash(s, e)
		}
		first = false
		if at > betweenRunes && !c.fits(s, e) {
			c.cut(s, e, at-1, strength)
			return
		}
		if c.heading {
			// Of several headings in a row, the last holds on best.
			strength = uint64(afterHeading)<<levelShift | uint64(len(c.text)-s)
		}
		c.atoms = append(c.atoms, atom{s, e, strength})
		c.heading = at >= betweenLines && isHeading(c.text[s:e]) && !c.fenced(s)
	}
	c.boundaries(start, end, at, piece)
	piece(end)
}

func (c *cutter) fits(start, end int) bool {
	size := end - start
	return size <= c.maxChars || size/utf8.UTFMax <= c.maxChars && utf8.RuneCountInString(c.text[start:end]) <= c.maxChars
}

func (c *cutter) trim(start, end int) (int, int) {
	start = end - len(strings.TrimLeftFunc(c.text[start:end], unicode.IsSpace))
	return start, start + len(strings.TrimRightFunc(c.text[start:end], unicode.IsSpace))
}

// hash ranks the boundary before a piece. It leads with the greatest hash of
// any 16 bytes in the piece, and then their sum, because an insertion seldom
// lowers either: a cut that weakens can regroup both its sides in many ways.
// Equal pieces are told apart by what follows them.
func (c *cutter) hash(start, end int) uint64 {
	const window, near, far = 16, 32, 256
	var greatest, sum uint64
	for i := start; i+window <= min(max(end, start+window), len(c.bytes)); i++ {
		h := mix(mix(binary.LittleEndian.Uint64(c.bytes[i:])) + binary.LittleEndian.Uint64(c.bytes[i+8:]))
		greatest, sum = max(greatest, h), sum+h&0xff
	}
	ahead := func(n int) uint64 {
		return mix(uint64(crc32.ChecksumIEEE(c.bytes[end:min(end+n, len(c.bytes))]))) & 0xff
	}
	return greatest>>44<<36 | min(sum, 1<<20-1)<<16 | ahead(near)<<8 | ahead(far)
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
