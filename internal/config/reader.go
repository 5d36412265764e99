package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
)

// reader fills a Config from YAML nodes. The library's own decoder would quote
// values in its errors, and forget the lines that later checks need.
type reader struct {
	name string
	// lines has the line of each setting that the file gives, by a key such as
	// sources[0].path.
	lines    map[string]int
	problems []problem
	// budget bounds the expansion of aliases.
	budget int
}

type problem struct {
	line int
	text string
}

// fault blames a setting, or the nearest section that the file has.
func (r *reader) fault(key, format string, args ...any) {
	at := key
	for r.lines[at] == 0 && at != "" {
		at = at[:max(0, strings.LastIndexAny(at, ".["))]
	}
	r.faultAt(r.lines[at], key, fmt.Sprintf(format, args...))
}

func (r *reader) faultAt(line int, key, text string) {
	if key != "" {
		text = key + ": " + text
	}
	if line > 0 {
		text = fmt.Sprintf("%s:%d: %s", r.name, line, text)
	}
	r.problems = append(r.problems, problem{line, text})
}

func (r *reader) err() error {
	const shown = 20
	slices.SortStableFunc(r.problems, func(a, b problem) int { return a.line - b.line })
	var all []error
	for i, p := range r.problems {
		if i == shown {
			return errors.Join(append(all, fmt.Errorf("and %d more", len(r.problems)-shown))...)
		}
		all = append(all, errors.New(p.text))
	}
	return errors.Join(all...)
}

func (r *reader) given(key string) bool { return r.lines[key] > 0 }

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode && n.Alias != nil {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// value leaves the default in place for a key with no value.
func (r *reader) value(n *yaml.Node, into reflect.Value, key string) {
	if r.budget--; r.budget == 0 {
		r.faultAt(n.Line, "", "aliases expand too far: write the settings out")
	}
	if r.budget <= 0 || isNull(unalias(n)) {
		return
	}
	if key != "" && !r.given(key) {
		r.lines[key] = n.Line
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if section, ok := into.Addr().Interface().(defaulter); ok {
		section.setDefaults()
	}
	switch kind := into.Kind(); {
	case into.Type() == reflect.TypeFor[fact.Value]():
		value, _ := frontmatter.ValueOf(n).Property()
		into.SetString(string(value))
	case kind == reflect.Slice:
		r.list(unalias(n), into, key)
	case kind != reflect.Struct && kind != reflect.Map:
		if want := scalar(unalias(n), into); want != "" {
			r.faultAt(n.Line, key, "write "+want)
		}
	case unalias(n).Kind != yaml.MappingNode:
		r.faultAt(n.Line, key, "write keys with their values, as in key: value")
	default:
		r.mapping(unalias(n), into, key, map[string]bool{}, 0)
	}
}

func (r *reader) list(n *yaml.Node, into reflect.Value, key string) {
	items := n.Content
	switch {
	case n.Kind == yaml.SequenceNode:
	case n.Kind == yaml.MappingNode && key == "extract": // one extractor is the short way to write a list of one
		r.value(n, into.Index(0), key)
		return
	case n.Kind != yaml.ScalarNode || into.Type().Elem().Kind() != reflect.String:
		r.faultAt(n.Line, key, "write a list, with - before each item")
		return
	case strings.ContainsAny(n.Value, " ,"):
		r.faultAt(n.Line, key, "write a list, as in [first, second]")
		return
	default:
		items = []*yaml.Node{n}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i := 0; i < len(items) && r.budget > 0; i++ {
		if isNull(unalias(items[i])) {
			r.faultAt(items[i].Line, key, "an item is empty: remove it, or put it in quotes")
		}
		r.value(items[i], into.Index(i), item(key, i))
	}
}

func item(key string, i int) string { return key + "[" + strconv.Itoa(i) + "]" }

// mapping reads its own keys, and then those merged with << that are still unset.
func (r *reader) mapping(n *yaml.Node, into reflect.Value, key string, set map[string]bool, depth int) {
	const maxMerges = 8
	var merged *yaml.Node
	for i := 0; i+1 < len(n.Content) && r.budget > 0; i += 2 {
		name, line, value := unalias(n.Content[i]).Value, n.Content[i].Line, n.Content[i+1]
		switch {
		case name == "<<" && merged == nil && unalias(value).Kind == yaml.MappingNode && depth < maxMerges:
			merged = unalias(value)
		case name == "<<":
			r.faultAt(line, key, "<< merges one other section, once: write the settings out")
		case !set[name]:
			set[name] = true
			r.entry(name, line, value, into, key)
		case depth == 0:
			r.faultAt(line, key, printable(name)+" is given twice: keep one")
		}
	}
	if merged != nil {
		r.mapping(merged, into, key, set, depth+1)
	}
}

func (r *reader) entry(name string, line int, value *yaml.Node, into reflect.Value, section string) {
	key := strings.TrimPrefix(section+"."+name, ".")
	var target reflect.Value
	if into.Kind() == reflect.Map {
		if strings.HasSuffix(section, ".headers") && !isHeaderName(name) {
			r.faultAt(line, section, "write a header's name, a colon, a space and the name of an environment variable")
			return
		}
		target = reflect.New(into.Type().Elem()).Elem()
	} else {
		keys := keysOf(into.Type())
		i := slices.Index(keys, name)
		if i < 0 || name == "-" {
			r.faultAt(line, section, unknown(section, name, keys))
			return
		}
		target = into.Field(i)
	}
	if !isNull(unalias(value)) {
		r.lines[key] = line
	}
	r.value(value, target, key)
	if into.Kind() == reflect.Map {
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		into.SetMapIndex(reflect.ValueOf(name), target)
	}
}

// keysOf has the key of each field, and "-" for those that no file sets.
func keysOf(section reflect.Type) []string {
	keys := make([]string, section.NumField())
	for i := range keys {
		keys[i] = section.Field(i).Tag.Get("yaml")
	}
	return keys
}

// scalar sets one value, or returns what it should have been.
func scalar(n *yaml.Node, into reflect.Value) (want string) {
	number := strings.ReplaceAll(n.Value, "_", "")
	switch {
	case into.Type() == reflect.TypeFor[time.Duration]():
		d, err := ParseDuration(n.Value)
		if err != nil {
			return durationForm
		}
		into.SetInt(int64(d))
	case into.CanInt():
		i, err := strconv.ParseInt(number, 10, 64)
		if err != nil || i < 0 {
			return "a whole number, 0 or more"
		}
		into.SetInt(i)
	case into.CanFloat():
		f, err := strconv.ParseFloat(number, 64)
		if err != nil || f < 0 || math.IsNaN(f) || math.IsInf(f, 0) {
			return "a number, 0 or more, such as 0.25"
		}
		into.SetFloat(f)
	case into.Kind() == reflect.Bool:
		i := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, strings.ToLower(n.Value))
		if i < 0 {
			return "true or false"
		}
		into.SetBool(i%2 == 1)
	case n.Kind != yaml.ScalarNode || !strings.HasPrefix(n.ShortTag(), "!!"):
		return "one piece of text, in quotes if it starts with [, { or !"
	default:
		into.SetString(n.Value)
	}
	return ""
}
