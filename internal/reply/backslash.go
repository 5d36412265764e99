package reply

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"graphsync/fact"
)

// The characters that JSON and Cypher write with a backslash, and the letter of each.
const (
	controls       = "\b\f\n\r\t"
	controlLetters = "bfnrt"
)

// RestoreBackslashes mends the names and values that a model copied from text without doubling the
// backslashes, so that \frac was read as a form feed and "rac". It does not change its argument.
func RestoreBackslashes(facts fact.Reply, text string) fact.Reply {
	if !strings.Contains(text, `\`) {
		return facts
	}
	o := original{text: text, escaped: map[string]bool{}, words: map[string]bool{}}
	for _, part := range strings.Split(text, `\`)[1:] {
		o.escaped[firstWord(part)] = true
	}
	for word := range strings.FieldsFuncSeq(text, partsWords) {
		o.words[word] = true
	}
	facts.Entities, facts.Relationships = slices.Clone(facts.Entities), slices.Clone(facts.Relationships)
	for i, e := range facts.Entities {
		facts.Entities[i].Name, facts.Entities[i].Properties = o.name(e.Name), o.values(e.Properties)
	}
	for i, r := range facts.Relationships {
		facts.Relationships[i].Properties = o.values(r.Properties)
	}
	return facts
}

// original is the text that a model copied from.
type original struct {
	text string
	// words holds all its words, and escaped those that follow a backslash.
	words, escaped map[string]bool
}

func partsWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func firstWord(text string) string {
	if end := strings.IndexFunc(text, partsWords); end >= 0 {
		return text[:end]
	}
	return text
}

// name also restores the start of a name such as \theta, whose tab was trimmed as white space.
func (o original) name(name string) string {
	name = o.restore(name)
	if word := firstWord(name); word != "" && !o.words[word] {
		for _, letter := range controlLetters {
			if whole := `\` + string(letter) + name; o.escaped[string(letter)+word] && strings.Contains(o.text, whole) {
				return whole
			}
		}
	}
	return name
}

func (o original) values(values fact.Values) fact.Values {
	values = maps.Clone(values)
	for property, value := range values {
		var list []string
		switch {
		case !strings.Contains(string(value), `\`):
		case value[0] == '"':
			values[property] = fact.String(o.restore(value.Text()))
		case json.Unmarshal([]byte(value), &list) == nil:
			for i, item := range list {
				list[i] = string(fact.String(o.restore(item)))
			}
			values[property] = fact.Value("[" + strings.Join(list, ",") + "]")
		}
	}
	return values
}

// restore leaves a line break or a tab that the model meant: one that, as an escape, starts no word of the text.
func (o original) restore(value string) string {
	if strings.ContainsAny(value, controls) && !strings.Contains(o.text, value) {
		if all := escape(value, func(string) bool { return true }); strings.Contains(o.text, all) {
			value = all
		} else {
			value = escape(value, func(word string) bool { return len(word) > 1 && o.escaped[word] })
		}
	}
	// The two backslashes that start a Windows network path were read as one.
	if len(value) > 1 && value[0] == '\\' && value[1] != '\\' && strings.Count(o.text, `\`+value) == max(1, strings.Count(o.text, value)) {
		return `\` + value
	}
	return value
}

// escape writes a control character as its escape wherever the word that this makes is wanted.
func escape(value string, wanted func(word string) bool) string {
	var out strings.Builder
	for i, r := range value {
		if at := strings.IndexRune(controls, r); at >= 0 && wanted(controlLetters[at:at+1]+firstWord(value[i+1:])) {
			out.WriteString(`\` + controlLetters[at:at+1])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
