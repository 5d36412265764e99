package asciidoc

import (
	"cmp"
	"html"
	"path"
	"regexp"
	"strconv"
	"strings"

	"graphsync/internal/parse/prose"
)

// inline converts the markup within a line. Bold and italics stay as they are written.
func (r *reader) inline(text string) string {
	// Code and addresses are set aside, so that no later step changes them. Decoded text has no NUL.
	var held []string
	restore := func(text string) string {
		return r.syntax.held.ReplaceAllStringFunc(text, func(mark string) string {
			if i, err := strconv.Atoi(strings.Trim(mark, "\x00")); err == nil && i < len(held) {
				return held[i]
			}
			return ""
		})
	}
	hold := func(text string) string {
		held = append(held, restore(text))
		return "\x00" + strconv.Itoa(len(held)-1) + "\x00"
	}
	// A step is skipped where the text lacks all of the characters that its markup needs.
	step := func(needs string, pattern *regexp.Regexp, convert func(found []string, before, after string) string) {
		if strings.ContainsAny(text, needs) {
			text = replace(text, pattern, convert)
		}
	}
	step("`+[", r.syntax.literal, func(found []string, _, _ string) string { return hold(r.literal(found[0])) })
	text = r.substitute(text)
	step("[(", r.syntax.anchor, func([]string, string, string) string { return "" })
	step(":", r.syntax.link, func(found []string, _, _ string) string {
		if found[2] == "" {
			return hold(found[0])
		}
		return hold(link(found[1]+restore(found[2]), r.linkText(found[3]), strings.HasPrefix(found[0], "xref:")))
	})
	step("<", r.syntax.xref, func(found []string, _, _ string) string { return hold(link(found[1], found[2], true)) })
	step("[", r.syntax.macro, func(found []string, _, _ string) string { return r.macro(found[1], found[2], found[3]) })
	step("^", r.syntax.raised, func(found []string, before, after string) string {
		return prose.Raised(before, strings.Trim(found[0], "^"), after)
	})
	step("~", r.syntax.lowered, func(found []string, _, after string) string {
		if strings.Count(found[0], "~") > 2 {
			return found[0]
		}
		return prose.Lowered(strings.Trim(found[0], "~"), after)
	})
	step("[", r.syntax.struck, func(found []string, _, _ string) string { return prose.Struck(strings.Join(found[1:], "")) })
	step("#", r.syntax.marked, func(found []string, _, _ string) string { return found[1] })
	step("&", r.syntax.entity, func(found []string, _, _ string) string {
		return strings.ReplaceAll(html.UnescapeString(found[0]), "\n", " ")
	})
	return strings.ReplaceAll(restore(text), "\x00", "")
}

// replace converts each match, given its groups and a little of the text on either side.
func replace(text string, pattern *regexp.Regexp, convert func(found []string, before, after string) string) string {
	const around = 8
	var out strings.Builder
	at := 0
	for _, span := range pattern.FindAllStringSubmatchIndex(text, -1) {
		found := make([]string, len(span)/2)
		for i := range found {
			if span[2*i] >= 0 {
				found[i] = text[span[2*i]:span[2*i+1]]
			}
		}
		out.WriteString(text[at:span[0]])
		at = span[1]
		out.WriteString(convert(found, text[max(span[0]-around, 0):span[0]], text[at:min(at+around, len(text))]))
	}
	return out.String() + text[at:]
}

// literal returns what code, a passthrough or a formula shows.
func (r *reader) literal(written string) string {
	switch {
	case strings.HasPrefix(written, "`+") && strings.HasSuffix(written, "+`"):
		return "`" + strings.Trim(written, "`+") + "`"
	case written[0] == '`':
		return r.substitute(written)
	case written[0] == '+':
		return strings.Trim(written, "+")
	}
	_, inside, _ := strings.Cut(written[:len(written)-1], "[")
	return inside
}

// linkText drops the attributes that may follow a link's text, and the caret that opens a new window.
func (r *reader) linkText(list string) string {
	if strings.Contains(list, "=") && strings.Contains(list, ",") {
		list = r.attributeList(nil, list)["1"]
	}
	return strings.TrimSuffix(list, "^")
}

// link writes a link. A cross reference leads to an id in this file, unless it names a file.
func link(target, text string, isXref bool) string {
	text = cmp.Or(text, target)
	if file, id, hasID := strings.Cut(target, "#"); isXref && path.Ext(file) != ".adoc" && path.Ext(file) != ".asciidoc" {
		if !hasID {
			target = "#" + file
		} else if file != "" && path.Ext(file) == "" {
			target = file + ".adoc#" + id
		}
	}
	return prose.Link(text, target)
}

func (r *reader) macro(name, target, inside string) string {
	switch name {
	case "footnote":
		return " [Footnote: " + cmp.Or(inside, target) + "]"
	case "image":
		return r.media(name, inside)
	case "menu":
		return strings.TrimSuffix(target+" > "+inside, " > ")
	case "anchor", "indexterm":
		return ""
	}
	return inside
}
