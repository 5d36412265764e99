package pandoc

import (
	"strings"

	"graphsync/internal/parse/prose"
)

// destination handles a word that says what its group is, and reports whether the word is one.
func (r *rtf) destination(word string) bool {
	collect := func(finish func(text string) string) {
		text := &strings.Builder{}
		r.into, r.done = text, func() {
			if strings.TrimSpace(text.String()) != "" {
				r.put(finish(text.String()), look{})
			}
		}
	}
	switch word {
	case "colortbl", "stylesheet", "nonshppict", "shprslt", "sp", "nonesttables", "xe", "tc", "objdata",
		"header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf":
		r.ignored = true
	case "pict", "object", "moMath":
		r.ignored = true
		r.omitted.Add(map[string]string{"pict": "unread pictures", "object": "unread embedded objects", "moMath": "unread equations"}[word], 1)
	case "shpinst", "shppict":
	case "fonttbl":
		r.inFontTable = true
	case "info":
		r.into = &strings.Builder{}
	case "title":
		r.into = &r.title
	case "atnauthor":
		r.reviewer.Reset()
		r.into = &r.reviewer
	case "annotation":
		collect(func(text string) string { return " " + prose.Comment(r.reviewer.String(), text) })
	case "footnote":
		r.shift = 0
		collect(func(text string) string { return " [Footnote: " + prose.Line(text) + "]" })
	case "shptxt":
		collect(func(text string) string { return " " + text + " " })
	case "listtext", "pntext":
		collect(func(text string) string {
			// A bullet can be a small letter, such as Word's "o".
			if !strings.ContainsAny(text, "0123456789.)") && strings.ToLower(text) == text {
				return "- "
			}
			return prose.Line(text) + " "
		})
	case "field":
		r.instruction = &strings.Builder{}
	case "fldinst":
		r.into, r.ignored = r.instruction, r.instruction == nil
	case "fldrslt":
		if r.instruction == nil {
			break
		}
		kind, target, _ := strings.Cut(r.instruction.String(), `"`)
		r.instruction.Reset()
		if target, _, _ = strings.Cut(target, `"`); strings.TrimSpace(kind) == "HYPERLINK" {
			collect(func(text string) string { return prose.Link(text, target) })
		}
	case "formfield":
		r.ignored = true
		r.omitted.Add("unread form fields", 1)
	default:
		return false
	}
	return true
}

// format handles the words that say how characters are read and drawn.
func (r *rtf) format(word string, n int) {
	switch word {
	case "ansicpg":
		r.codePage = n
	case "mac":
		r.codePage = 10000
	case "uc":
		r.fallbacks = n
	case "f":
		if r.fontNumber = n; r.inFontTable {
			r.fonts[n] = &rtfFont{}
		}
	case "fcharset":
		if font := r.fonts[r.fontNumber]; font != nil {
			font.codePage = map[int]int{
				2: 1252, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
				177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
			}[n]
		}
	case "plain":
		r.look, r.deleted, r.fontNumber = look{}, false, 0
	case "v":
		r.look.hidden = n != 0
	case "deleted":
		r.deleted = n != 0
	case "strike", "striked":
		r.struck = n != 0
	case "b":
		r.bold = n != 0
	case "super", "up":
		r.shift = n
	case "sub", "dn":
		r.shift = -n
	case "nosupersub":
		r.shift = 0
	}
}

// content handles the words that stand for characters, paragraphs and tables.
func (r *rtf) content(word string, n int) {
	switch word {
	case "u":
		r.unicode(n)
	case "tab", "line", "~", "emspace", "enspace", "nestcell":
		r.text(" ")
	case "_":
		r.text("-")
	case "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote":
		r.text(map[string]string{"emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}[word])
	case "par", "\n", "\r", "sect", "page", "cell", "row":
		if r.into != nil {
			r.text(" ")
		} else if !r.ignored {
			r.end(word)
		}
	case "pard", "intbl", "outlinelevel", "trowd", "trhdr", "cellx":
		if r.into == nil {
			r.layout(word, n)
		}
	}
}
