package xlsx

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"graphsync/internal/parse/prose"
	"graphsync/internal/parse/symbol"
)

// font holds the properties that carry meaning.
type font struct {
	bold, struck bool
	// position is "superscript", "subscript" or something that means neither.
	position, name string
}

// run is a piece of text. Without a font of its own, it has the cell's.
type run struct {
	Text string
	font *font
}

type setting struct {
	Value string `xml:"val,attr"`
}

func (s *setting) on() bool { return s != nil && s.Value != "0" && s.Value != "false" }

// richText is a string that stands in a cell or a comment. Phonetic guides are left out.
type richText struct {
	Text string `xml:"t"`
	Runs []struct {
		Text string `xml:"t"`
		Font *struct {
			Bold     *setting `xml:"b"`
			Strike   *setting `xml:"strike"`
			Position setting  `xml:"vertAlign"`
			Name     setting  `xml:"rFont"`
		} `xml:"rPr"`
	} `xml:"r"`
}

func (t richText) runs() (runs []run) {
	if t.Text != "" {
		runs = append(runs, run{Text: t.Text})
	}
	for _, r := range t.Runs {
		piece := run{Text: r.Text}
		if f := r.Font; f != nil {
			piece.font = &font{f.Bold.on(), f.Strike.on(), f.Position.Value, f.Name.Value}
		}
		runs = append(runs, piece)
	}
	return runs
}

func (r *reader) sharedString(index string) (runs []run, err error) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(r.values.SharedStrings.SI) {
		return nil, errors.New("a cell's text is missing")
	}
	item := r.values.SharedStrings.SI[i]
	if item.T != nil {
		runs = append(runs, run{Text: item.T.Val})
	}
	for _, r := range item.R {
		var piece run
		if r.T != nil {
			piece.Text = r.T.Val
		}
		if f := r.RPr; f != nil {
			piece.font = &font{bold: f.B != nil && *f.B.Val, struck: f.Strike != nil && *f.Strike.Val}
			if f.VertAlign != nil && f.VertAlign.Val != nil {
				piece.font.position = *f.VertAlign.Val
			}
			if f.RFont != nil && f.RFont.Val != nil {
				piece.font.name = *f.RFont.Val
			}
		}
		runs = append(runs, piece)
	}
	return runs, nil
}

func (r run) fontIn(cell font) font {
	if r.font != nil {
		return *r.font
	}
	return cell
}

func isBold(runs []run, cell font) bool {
	return !slices.ContainsFunc(runs, func(r run) bool { return !r.fontIn(cell).bold && strings.TrimSpace(r.Text) != "" })
}

// marked joins runs, and marks what is struck, raised or lowered.
func (r *reader) marked(runs []run, cell font) string {
	var out, piece strings.Builder
	for i, run := range runs {
		f, after := run.fontIn(cell), ""
		piece.WriteString(r.symbols(unescape(run.Text), f.name))
		if i+1 < len(runs) {
			if next := runs[i+1].fontIn(cell); next.struck == f.struck && next.position == f.position {
				continue
			}
			after = runs[i+1].Text
		}
		text := piece.String()
		piece.Reset()
		switch f.position {
		case "superscript":
			text = prose.Raised(out.String(), text, after)
		case "subscript":
			text = prose.Lowered(text, after)
		}
		if f.struck {
			text = prose.Struck(text)
		}
		out.WriteString(text)
	}
	return out.String()
}

// symbols returns what a symbol font draws: in Symbol, "m" is µ. An unknown symbol is counted, and leaves U+FFFD.
func (r *reader) symbols(text, fontName string) string {
	font := strings.ToLower(fontName)
	if !symbol.IsFont(font) {
		return text
	}
	return strings.Map(func(code rune) rune {
		drawn := symbol.Character(font, code)
		if drawn == unicode.ReplacementChar {
			r.omitted.Add("unread symbols", 1)
		}
		return drawn
	}, text)
}

// unescape undoes escapes such as _x000D_, two of which can make one character.
func unescape(text string) string {
	var plain strings.Builder
	for text != "" {
		var units []uint16
		for len(text) >= 7 && text[:2] == "_x" && text[6] == '_' {
			unit, err := strconv.ParseUint(text[2:6], 16, 16)
			if err != nil {
				break
			}
			units, text = append(units, max(uint16(unit), ' ')), text[7:]
		}
		if plain.WriteString(string(utf16.Decode(units))); units == nil {
			plain.WriteByte(text[0])
			text = text[1:]
		}
	}
	return plain.String()
}
