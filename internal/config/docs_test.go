package config

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// settings collects the default of each setting under its name in the manual.
func settings(v reflect.Value, key string, all map[string]reflect.Value) {
	kind := v.Kind()
	if strings.HasSuffix(key, ".related") { // it has the keys of its parent again
		kind = reflect.Invalid
	}
	if key == ".extract" { // the manual names the keys of the single form
		v, kind = v.Index(0), reflect.Struct
	}
	if (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && v.Type().Elem().Kind() == reflect.Struct {
		section := reflect.New(v.Type().Elem())
		if d, ok := section.Interface().(defaulter); ok {
			d.setDefaults()
		}
		v, key = section.Elem(), key+map[reflect.Kind]string{reflect.Slice: "[]", reflect.Map: ".NAME"}[kind]
	}
	if v.Kind() != reflect.Struct {
		all[key[1:]] = v
		return
	}
	for i, name := range keysOf(v.Type()) {
		if name != "-" {
			settings(v.Field(i), key+"."+name, all)
		}
	}
}

func manual(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A default in code font is one that Load fills in. Any other is described in
// words, and Load leaves it zero.
func TestTheManualHasEverySettingWithItsDefault(t *testing.T) {
	all := map[string]reflect.Value{}
	settings(reflect.ValueOf(defaults()), "", all)
	rows := regexp.MustCompile("(?m)^\\| `([a-z][^`]*)` \\|([^|]*)\\|").FindAllStringSubmatch(manual(t, "settings.md"), -1)
	for _, row := range rows {
		key, cell := row[1], strings.TrimSpace(row[2])
		actual, ok := all[key]
		if !ok {
			t.Errorf("%s is no setting, or is listed twice", key)
			continue
		}
		delete(all, key)
		written := reflect.New(actual.Type()).Elem()
		r := &reader{lines: map[string]int{}, budget: 100}
		if strings.HasPrefix(cell, "`") {
			var node yaml.Node
			if err := yaml.Unmarshal([]byte(strings.Trim(cell, "`")), &node); err != nil {
				t.Fatal(err)
			}
			r.value(node.Content[0], written, key)
		}
		if r.err() != nil || !reflect.DeepEqual(written.Interface(), actual.Interface()) {
			t.Errorf("%s: the manual has %q, the default is %v", key, cell, actual)
		}
	}
	for key := range all {
		t.Errorf("%s is not in the manual", key)
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	for _, page := range []string{"settings.md", "rules.md", "extractors.md", "git.md", "rclone.md", "workers.md"} {
		examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(manual(t, page), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", page)
		}
		for _, example := range examples {
			if _, err := load(t, example[1]); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
