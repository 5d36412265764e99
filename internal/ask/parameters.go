package ask

import (
	"maps"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"graphsync/internal/result"
	"graphsync/sync"
)

// A question is a struct whose fields are texts, lists of texts, whole numbers and switches.

// Schema describes a question. Each property has one plain type, since some models' services refuse any other.
func Schema[Q any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Q](nil)
	if err != nil {
		panic(err) // Q is no question
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for name, property := range schema.Properties {
		if property.Items != nil {
			property.Type, property.Types = "array", nil
		}
		if property.Type == "integer" {
			property.Minimum = new(0.0)
		}
		switch name {
		case "mode":
			property.Enum = []any{string(sync.Graph), string(sync.Keyword), string(sync.Vector), string(sync.Hybrid)}
		case "hops":
			property.Minimum, property.Maximum = new(1.0), new(2.0)
		}
	}
	return schema
}

// Parse reads a question from the query of an address, and names the parameters that it does not have.
// An empty value counts as none, as a form sends it.
func Parse[Q any](query string) (question Q, unknown []string, _ error) {
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return question, nil, result.Usagef("the address is malformed: %v", err)
	}
	whole, fields := reflect.ValueOf(&question).Elem(), map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(whole.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = whole.FieldByIndex(field.Index)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		values := slices.DeleteFunc(parameters[name], func(value string) bool { return value == "" })
		if field, known := fields[name]; !known {
			unknown = append(unknown, name)
		} else if err := set(field, name, values); err != nil {
			return question, unknown, err
		}
	}
	return question, unknown, nil
}

func set(field reflect.Value, name string, values []string) error {
	for i := range values {
		values[i] = strings.ToValidUTF8(values[i], "\uFFFD")
	}
	switch {
	case len(values) == 0:
	case field.Kind() == reflect.Slice:
		field.Set(reflect.ValueOf(values))
	case len(values) > 1:
		return result.Usagef("%s is given %d times: give it once", name, len(values))
	case field.Kind() == reflect.String:
		field.SetString(values[0])
	case field.Kind() == reflect.Bool:
		if field.SetBool(values[0] == "true"); !field.Bool() && values[0] != "false" {
			return result.Usagef("%s=%s: give true or false", name, values[0])
		}
	default:
		n, err := strconv.ParseUint(values[0], 10, 31)
		if field.SetInt(int64(n)); err != nil {
			return result.Usagef("%s=%s: give a whole number from 0 to %d", name, values[0], math.MaxInt32)
		}
	}
	return nil
}

// Explain words an error for someone who gave parameters and not flags.
func Explain(err error) string {
	return regexp.MustCompile(`(^|\s)--(limit|offset|mode|hops|source|path|where|since|until)\b`).ReplaceAllString(err.Error(), "$1$2")
}
