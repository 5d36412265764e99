package asciidoc

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"graphsync/internal/parse/markdown"
	"graphsync/internal/parse/prose"
)

// line reads what starts on a line outside code and tables.
func (r *reader) line(l line) {
	text := l.text
	switch {
	case text == "", text == "+", text == "'''", text == "<<<":
		r.blank(l.number)
	case isDelimiter(text):
		r.blank(l.number)
		r.delimited(l, r.takeBlock())
	case isComment(text):
		r.comment([]line{{l.number, text[2:]}})
	case r.define(l):
	case r.syntax.attributeList.MatchString(text):
		if r.inParagraph = false; text[1] != '[' {
			r.block = r.attributeList(r.block, r.substitute(text[1:len(text)-1]))
		}
	case !r.inParagraph && r.heading(l):
		r.block = nil
	case !r.inParagraph && len(text) > 1 && text[0] == '.' && !strings.ContainsAny(text[1:2], ". \t"):
		r.write(l.number, r.inline(text[1:])) // the title of the next block
	default:
		r.paragraph(l, r.takeBlock())
	}
}

func (r *reader) takeBlock() (block blockAttributes) {
	block, r.block = r.block, nil
	return block
}

func isComment(text string) bool {
	return strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "///")
}

func isDelimiter(text string) bool {
	return text == "--" || strings.HasPrefix(text, "```") || len(text) >= 4 &&
		(strings.ContainsAny(text[:1], "-.=*_+/") && strings.Trim(text, text[:1]) == "" || strings.ContainsAny(text[:1], "|,:") && strings.Trim(text[1:], "=") == "")
}

// heading writes a section's title, and reports whether the line is one.
func (r *reader) heading(l line) bool {
	var level int
	title := l.text
	if found := r.syntax.heading.FindStringSubmatch(l.text); found != nil {
		level, title = len(found[1]), found[2]
	} else if level = r.underline(l); level == 0 {
		return false
	}
	if title = prose.Line(r.inline(title)); level == 1 && r.title == "" {
		r.title, r.attributes["doctitle"] = title, title
	}
	r.blank(l.number)
	r.write(l.number, strings.Repeat("#", level)+" "+title)
	r.blank(l.number)
	return true
}

// underline consumes the line below a title in the older two-line form, and returns its level, or 0.
func (r *reader) underline(l line) int {
	below, rest, _ := strings.Cut(r.rest, "\n")
	below = strings.TrimRight(below, " \t")
	first, _ := utf8.DecodeRuneInString(l.text)
	if excess := len(below) - utf8.RuneCountInString(l.text); len(below) < 2 || r.open[below] || excess < -1 || excess > 1 ||
		strings.Trim(below, below[:1]) != "" || !unicode.IsLetter(first) && !unicode.IsDigit(first) {
		return 0
	}
	level := 1 + strings.IndexByte("=-~^+", below[0])
	if level > 0 {
		r.rest, r.number = rest, r.number+1
	}
	return level
}

// until returns the lines before a closing one, which it consumes.
func (r *reader) until(closing string) (lines []line) {
	for l, ok := r.next(); ok && l.text != closing; l, ok = r.next() {
		lines = append(lines, l)
	}
	return lines
}

func (r *reader) delimited(opening line, block blockAttributes) {
	switch mark := opening.text[0]; {
	case mark == '/' || block.style() == "comment":
		var lines []line // directives within a comment do nothing
		for l, ok := r.raw(); ok && l.text != opening.text; l, ok = r.raw() {
			lines = append(lines, l)
		}
		r.comment(lines)
	case mark == '|' || mark == ',' || mark == ':':
		r.table(r.until(opening.text), mark, block)
	case mark == '`':
		r.code(r.until("```"), blockAttributes{"2": strings.Trim(opening.text, "` ")})
	case mark == '.' || mark == '+' || mark == '-' && opening.text != "--" || isVerbatim(block):
		r.code(r.until(opening.text), block)
	default: // an example, a sidebar, a quotation or an open block holds ordinary blocks
		r.open[opening.text] = !r.open[opening.text]
		r.introduce(block)
	}
}

func isVerbatim(block blockAttributes) bool {
	return slices.Contains([]string{"source", "listing", "literal", "stem", "latexmath", "asciimath"}, block.style())
}

// introduce keeps what a block's attributes say of its text: that it is a warning, or whose words it is.
func (r *reader) introduce(block blockAttributes) {
	switch style := block.style(); style {
	case "NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION":
		r.lead = style + ": "
	case "quote", "verse":
		if from := strings.Trim(cmp.Or(block["2"], block["attribution"])+", "+cmp.Or(block["3"], block["citetitle"]), ", "); from != "" {
			r.lead = "Quoted from " + from + ": "
		}
	}
}

func (r *reader) comment(lines []line) {
	for _, l := range lines {
		if remark := prose.Comment("", l.text); remark != "" && r.hidden {
			r.write(l.number, remark)
		} else if remark != "" {
			r.omitted.Add("hidden comments", 1)
			return
		}
	}
}

func (r *reader) code(lines []line, block blockAttributes) {
	if len(lines) == 0 {
		return
	}
	fence := "```"
	for i, l := range lines {
		if strings.Contains(block["subs"], "attributes") {
			lines[i].text = r.substitute(l.text)
		}
		fence = max(fence, markdown.Fence(lines[i].text))
	}
	r.write(lines[0].number, fence+block["2"])
	for _, l := range lines {
		r.write(l.number, l.text)
	}
	last := lines[len(lines)-1].number
	r.write(last, fence)
	r.blank(last)
}

// paragraph writes a line of text, or the whole paragraph if it is code or a comment.
func (r *reader) paragraph(l line, block blockAttributes) {
	item, term, media := r.syntax.item.FindStringSubmatch(l.text), r.syntax.term.FindStringSubmatch(l.text), r.syntax.media.FindStringSubmatch(l.text)
	text := strings.TrimSuffix(strings.TrimSpace(l.text), " +")
	indented := !r.inParagraph && item == nil && term == nil && strings.ContainsAny(l.text[:1], " \t")
	switch {
	case block.style() == "comment":
		r.comment(r.restOfParagraph(l))
		return
	case indented || isVerbatim(block):
		r.code(r.restOfParagraph(l), block)
		return
	case media != nil:
		text = r.media(media[1], r.substitute(media[3]))
	case item != nil:
		text = itemMark(item[1], item[2]) + r.inline(strings.TrimSuffix(item[3], " +"))
	case term != nil:
		text = r.inline(term[1] + ":" + term[2])
	default:
		text = r.inline(text)
	}
	if strings.Contains(block["1"]+block["role"], "line-through") {
		r.lead += "[Struck out] "
	}
	if r.introduce(block); text != "" {
		r.write(l.number, r.lead+text)
		r.lead, r.inParagraph = "", media == nil
	}
}

func (r *reader) restOfParagraph(first line) []line {
	lines := []line{first}
	for l, ok := r.next(); ok; l, ok = r.next() {
		if l.text == "" || l.text == "+" || isDelimiter(l.text) {
			r.peeked = &l
			break
		}
		lines = append(lines, l)
	}
	return lines
}

// itemMark keeps a number that the author typed, and gives none to an item that is numbered automatically.
func itemMark(marker, box string) string {
	mark := marker + " "
	if strings.ContainsAny(marker[:1], "-*.") {
		mark = strings.Repeat("  ", len(marker)-1) + "- "
	}
	if box != "" {
		mark += prose.Box(box != "[ ]") + " "
	}
	return mark
}

// media counts a picture, and returns its description.
func (r *reader) media(kind, list string) string {
	switch kind {
	case "image":
		r.omitted.Add("unread pictures", 1)
		attributes := r.attributeList(nil, list)
		return cmp.Or(attributes["alt"], attributes["1"])
	case "video", "audio":
		r.omitted.Add("unread recordings", 1)
	}
	return ""
}
