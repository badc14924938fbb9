package rest

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gyre-rdf/gyre/api"
)

// The parts of OpenAPI 3.1 that gyre's document uses.
type (
	document struct {
		OpenAPI    string                          `json:"openapi"`
		Info       map[string]string               `json:"info"`
		Paths      map[string]map[string]operation `json:"paths"`
		Security   []map[string][]string           `json:"security"`
		Components components                      `json:"components"`
	}
	components struct {
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
		SecuritySchemes map[string]map[string]string  `json:"securitySchemes"`
	}
	operation struct {
		ID          string                `json:"operationId"`
		Description string                `json:"description"`
		Parameters  []parameter           `json:"parameters,omitempty"`
		Body        *body                 `json:"requestBody,omitempty"`
		Responses   map[string]body       `json:"responses"`
		Security    []map[string][]string `json:"security,omitzero"`
	}
	parameter struct {
		Name   string            `json:"name"`
		In     string            `json:"in"`
		Schema jsonschema.Schema `json:"schema"`
	}
	body struct {
		Description string           `json:"description,omitempty"`
		Content     map[string]media `json:"content,omitempty"`
	}
	media struct {
		Schema *jsonschema.Schema `json:"schema,omitempty"`
	}
)

// openAPI describes the routes that a server serves.
func openAPI(routes []route) document {
	definitions := api.Definitions{Prefix: "#/components/schemas/"}
	failure := body{"The request failed.", map[string]media{mediaJSON: {definitions.Schema(reflect.TypeFor[api.Failure]())}}}
	paths := map[string]map[string]operation{}
	for _, route := range routes {
		paths[route.path] = map[string]operation{}
		for _, method := range route.methods {
			op := route.describe(method, &definitions)
			op.Responses["default"] = failure
			paths[route.path][strings.ToLower(method)] = op
		}
	}
	return document{
		OpenAPI:    "3.1.0",
		Info:       map[string]string{"title": "gyre", "version": api.Version()},
		Paths:      paths,
		Security:   []map[string][]string{{"token": {}}},
		Components: components{definitions.Schemas, map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}},
	}
}

func (r route) describe(method string, definitions *api.Definitions) operation {
	op := operation{
		ID:          strings.ToLower(method) + strings.NewReplacer("/", "_", ".", "_").Replace(r.path),
		Description: r.description,
	}
	for _, name := range r.parameters {
		op.Parameters = append(op.Parameters, parameter{name, "query", jsonschema.Schema{Type: string(api.String)}})
	}
	request, result := untyped(r.consumes), untyped(r.produces)
	if r.endpoint != nil {
		request = map[string]media{mediaJSON: {r.endpoint.InputSchema()}}
		result = map[string]media{mediaJSON: {definitions.ResultSchema(r.endpoint)}}
	}
	if method == http.MethodPost || method == http.MethodPut {
		op.Body = &body{Content: request}
	}
	if r.public {
		op.Security = []map[string][]string{}
	}
	op.Responses = map[string]body{"200": {"The result.", result}}
	return op
}

func untyped(mediaTypes []string) map[string]media {
	content := map[string]media{}
	for _, name := range mediaTypes {
		content[name] = media{}
	}
	return content
}
