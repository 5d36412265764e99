package server

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"graphsync/fact"
)

// description is an OpenAPI 3.1 document, as far as an API that only reads needs one.
type description struct {
	OpenAPI    string                          `json:"openapi"`
	Info       map[string]string               `json:"info"`
	Security   json.RawMessage                 `json:"security"`
	Paths      map[string]map[string]operation `json:"paths"`
	Components components                      `json:"components"`
}

type components struct {
	Schemas         map[string]*jsonschema.Schema `json:"schemas"`
	SecuritySchemes json.RawMessage               `json:"securitySchemes"`
}

type operation struct {
	ID         string              `json:"operationId"`
	Summary    string              `json:"summary"`
	Parameters []parameter         `json:"parameters,omitempty"`
	Responses  map[string]response `json:"responses"`
}

type parameter struct {
	Name        string             `json:"name"`
	In          string             `json:"in"`
	Description string             `json:"description"`
	Required    bool               `json:"required"`
	Schema      *jsonschema.Schema `json:"schema"`
}

type response struct {
	Description string               `json:"description"`
	Content     map[string]mediaType `json:"content"`
}

type mediaType struct {
	Schema *jsonschema.Schema `json:"schema"`
}

func newDescription(version string) *description {
	return &description{
		OpenAPI: "3.1.0", Info: map[string]string{"title": "graph-sync", "version": version},
		Security: json.RawMessage(`[{"token": []}]`), Paths: map[string]map[string]operation{},
		Components: components{map[string]*jsonschema.Schema{}, json.RawMessage(`{"token": {"type": "http", "scheme": "bearer"}}`)},
	}
}

func (d *description) add(name, summary string, question, answer *jsonschema.Schema) {
	failed := resultSchema[failure]()
	o := operation{ID: name, Summary: summary, Responses: map[string]response{
		"200": d.response("What graph-sync "+name+" prints with --json.", answer),
		"400": d.response("A parameter is wrong.", failed),
		"401": d.response("The token is missing or wrong.", failed),
		"403": d.response("The host or the origin is not the server's.", failed),
		"404": d.response("The name stands for nothing.", failed),
		"429": d.response("Too many questions are waiting.", failed),
		"503": d.response("Neo4j or the embedder is away, the collection is not made yet, or the question took too long.", failed),
	}}
	for _, name := range question.PropertyOrder {
		schema := question.Properties[name]
		o.Parameters = append(o.Parameters, parameter{name, "query", schema.Description, slices.Contains(question.Required, name), schema})
		schema.Description = ""
	}
	d.Paths[apiPrefix+name] = map[string]operation{"get": o}
}

func (d *description) response(description string, schema *jsonschema.Schema) response {
	d.Components.Schemas[schema.Title] = schema
	return response{description, map[string]mediaType{"application/json": {&jsonschema.Schema{Ref: "#/components/schemas/" + schema.Title}}}}
}

// resultSchema describes a result, under the name of its type.
func resultSchema[A any]() *jsonschema.Schema {
	schema, err := jsonschema.For[A](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[fact.Value](): {Types: []string{"string", "number", "boolean", "array"}},
	}})
	if err != nil {
		panic(err) // A is no result
	}
	schema.Title = reflect.TypeFor[A]().Name()
	allowNewFields(schema)
	return schema
}

// allowNewFields is needed because a release may add fields to a result.
func allowNewFields(schema *jsonschema.Schema) {
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	for _, property := range schema.Properties {
		allowNewFields(property)
	}
	if schema.Items != nil {
		allowNewFields(schema.Items)
	}
}
