package asciidoc

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// builtIn returns the attributes that stand for characters.
func builtIn() map[string]string {
	return map[string]string{
		"empty": "", "blank": "", "sp": " ", "nbsp": "\u00a0", "zwsp": "", "wj": "", "apos": "'", "quot": `"`,
		"lsquo": "‘", "rsquo": "’", "ldquo": "“", "rdquo": "”", "deg": "°", "brvbar": "¦", "amp": "&", "lt": "<", "gt": ">",
		"plus": "&#43;", "vbar": "&#124;", "startsb": "&#91;", "endsb": "&#93;", "caret": "&#94;", "tilde": "&#126;",
		"asterisk": "*", "backslash": `\`, "backtick": "&#96;", "two-colons": "::", "two-semicolons": ";;", "cpp": "C++", "pp": "++",
	}
}

// next returns the next line that the conditionals let through. An included file is a
// document of its own, so it is only counted.
func (r *reader) next() (line, bool) {
	if l := r.peeked; l != nil {
		r.peeked = nil
		return *l, true
	}
	for {
		l, ok := r.raw()
		if !ok {
			return l, false
		}
		if found := r.syntax.conditional.FindStringSubmatch(l.text); found != nil {
			if l.text = r.conditional(found[1], found[2], found[3]); l.text == "" {
				continue
			}
		}
		switch {
		case r.skipping > 0:
		case r.syntax.include.MatchString(l.text):
			r.omitted.Add("unread includes", 1)
		default:
			return l, true
		}
	}
}

func (r *reader) raw() (line, bool) {
	if r.rest == "" {
		return line{}, false
	}
	var text string
	text, r.rest, _ = strings.Cut(r.rest, "\n")
	r.number++
	return line{r.number, strings.TrimRight(text, " \t")}, true
}

// conditional carries out a directive, and returns the text that its one-line form lets through.
func (r *reader) conditional(directive, names, inside string) string {
	opens := directive == "ifeval" || inside == ""
	switch {
	case directive == "endif":
		r.skipping = max(r.skipping-1, 0)
	case r.skipping > 0:
		if opens {
			r.skipping++
		}
	// Even with hidden, a setting for another output must not change this one's words.
	case r.holds(directive, strings.ToLower(names), inside), r.hidden && !strings.HasPrefix(inside, ":"):
		if !opens {
			return inside
		}
	case opens:
		r.skipping = 1
		fallthrough
	case !strings.HasPrefix(inside, ":"):
		r.omitted.Add("hidden conditional parts", 1)
	}
	return ""
}

func (r *reader) holds(directive, names, expression string) bool {
	if directive == "ifeval" {
		return r.evaluate(expression)
	}
	unset := func(name string) bool { _, set := r.attributes[name]; return !set }
	someChoiceIsSet := slices.ContainsFunc(strings.Split(names, ","), func(all string) bool { return !slices.ContainsFunc(strings.Split(all, "+"), unset) })
	return someChoiceIsSet == (directive == "ifdef")
}

func (r *reader) evaluate(expression string) bool {
	found := r.syntax.comparison.FindStringSubmatch(expression)
	if found == nil {
		return false
	}
	left, right := strings.Trim(r.substitute(found[1]), `"'`), strings.Trim(r.substitute(found[3]), `"'`)
	order := strings.Compare(left, right)
	a, errA := strconv.ParseFloat(left, 64)
	if b, errB := strconv.ParseFloat(right, 64); errA == nil && errB == nil {
		order = cmp.Compare(a, b)
	} else if found[2] != "==" && found[2] != "!=" && (errA == nil || errB == nil) {
		return false // an unset attribute is neither above nor below a number
	}
	return slices.Contains([][]string{{"<", "<=", "!="}, {"==", "<=", ">="}, {">", ">=", "!="}}[order+1], found[2])
}

// define carries out an attribute entry, such as :product: Fell pump, and reports whether the line is one.
func (r *reader) define(l line) bool {
	found := r.syntax.entry.FindStringSubmatch(l.text)
	if found == nil {
		return false
	}
	name, parts := strings.ToLower(found[2]), []string{found[4]}
	for last := 0; strings.HasSuffix(parts[last], ` \`); last++ {
		l, _ = r.next()
		parts = append(parts[:last], strings.TrimSuffix(parts[last], ` \`), strings.TrimSpace(l.text))
	}
	if found[1]+found[3] != "" {
		delete(r.attributes, name)
	} else {
		r.attributes[name] = r.substitute(strings.Join(parts, " "))
	}
	return true
}

// substitute fills in attributes. One that is not set stays as it is written.
func (r *reader) substitute(text string) string {
	return r.syntax.reference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference[0] == '\\' {
			return reference[1:]
		}
		value, set := r.attributes[strings.ToLower(reference[1:len(reference)-1])]
		if !set {
			return reference
		}
		if r.room -= len(value); r.room < 0 {
			r.err = errTooLarge
			return ""
		}
		return value
	})
}

// blockAttributes holds named attributes, and the others under their position from "1".
type blockAttributes map[string]string

// style is the block's style, without the id, roles and options that may follow it.
func (b blockAttributes) style() string { return b["1"][:strings.IndexAny(b["1"]+"#", "#.%")] }

func (b blockAttributes) hasOption(name string) bool {
	return strings.Contains(b["1"], "%"+name) || slices.Contains(strings.Split(strings.ReplaceAll(b["options"]+","+b["opts"], " ", ""), ","), name)
}

// attributeList adds what stands between a pair of brackets to earlier attributes, which may be nil.
func (r *reader) attributeList(into blockAttributes, list string) blockAttributes {
	const most = 32
	if into == nil {
		into = blockAttributes{}
	}
	for i, found := range r.syntax.attribute.FindAllStringSubmatch(list, most) {
		name, value := cmp.Or(found[1], strconv.Itoa(i+1)), strings.TrimSpace(found[2]+found[3]+found[4])
		if name == "1" && strings.IndexAny(value, "#.%") == 0 { // an id, a role or an option adds to the style
			value = fmt.Sprintf("%.100s%s", into[name], value)
		}
		into[name] = value
	}
	return into
}
