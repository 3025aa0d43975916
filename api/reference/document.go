// Package reference describes the API: the OpenAPI document, the schemas of Go types, and the page that shows them.
//
// A schema follows its type. A field is required unless it is omitted when empty, and may be null if it is a pointer
// that is not. Descriptions are the Go comments, and enumerations the constants. These tags say the rest:
//
//	schema:"Game"         the field, or each of its entries, is that named schema, or "any" value
//	enum:"won,lost"       its values, or the first constant of the block that has them
//	range:"1,100"         bounds its value, its length or its number of entries; either end may be left out
//	presence:"optional"   or "nullable", or "always" for a pointer that is never nil
//	default:"queue"       for parameters only: generators take a field with a default to be always there
//	example:"Ari,Bo"      a body's example is made of the fields that have one
package reference

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is a JSON Schema of draft 2020-12, which OpenAPI 3.1 takes as it is.
type Schema = jsonschema.Schema

// Document is an OpenAPI 3.1 document, with only the parts that the gateway uses.
type Document struct {
	OpenAPI    string                           `json:"openapi"`
	Info       Info                             `json:"info"`
	Servers    []Server                         `json:"servers"`
	Tags       []Tag                            `json:"tags"`
	Paths      map[string]map[string]*Operation `json:"paths"`
	Components Components                       `json:"components"`
}

// Info introduces the API.
type Info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

// Server is where the API is served, which may be relative to the document.
type Server struct {
	URL string `json:"url"`
}

// Tag is a topic.
type Tag struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Operations are in the order to read them in, which Paths cannot keep.
	Operations []*Operation `json:"-"`
}

// Components are the parts that are referred to by name.
type Components struct {
	Schemas         map[string]*Schema        `json:"schemas"`
	SecuritySchemes map[string]SecurityScheme `json:"securitySchemes"`
}

// The security schemes: both are bearer tokens, named apart so that an operation can say which it takes.
const (
	OperatorToken = "operatorToken"
	AgentToken    = "agentToken"
)

// SecurityScheme is a kind of token.
type SecurityScheme struct {
	Type        string `json:"type"`
	Scheme      string `json:"scheme"`
	Description string `json:"description"`
}

// Operation is one method of one path.
type Operation struct {
	Method string `json:"-"`
	Path   string `json:"-"`
	// Accept is that header's value, where it matters. OpenAPI has no place for it among the parameters.
	Accept      string   `json:"x-accept,omitempty"`
	ID          string   `json:"operationId"`
	Tags        []string `json:"tags"`
	Summary     string   `json:"summary"`
	Description string   `json:"description,omitempty"`
	// Security lists the schemes of which any one will do. If it is empty, none is needed.
	Security    []map[string][]string `json:"security"`
	Parameters  []Parameter           `json:"parameters,omitempty"`
	RequestBody *RequestBody          `json:"requestBody,omitempty"`
	Responses   map[int]*Response     `json:"responses"`
}

// Parameter is a part of a request's path, query or headers.
type Parameter struct {
	Name        string  `json:"name"`
	In          string  `json:"in"`
	Description string  `json:"description,omitempty"`
	Required    bool    `json:"required,omitempty"`
	Schema      *Schema `json:"schema"`
}

// RequestBody is what an operation is sent.
type RequestBody struct {
	Required bool             `json:"required"`
	Content  map[string]Media `json:"content"`
}

// Response is an operation's reply with one status.
type Response struct {
	Description string            `json:"description"`
	Headers     map[string]Header `json:"headers,omitempty"`
	Content     map[string]Media  `json:"content,omitempty"`
	// Codes are those that a failure with this status can have.
	Codes []string `json:"x-error-codes,omitempty"`
}

// Header is one of a Response.
type Header struct {
	Description string  `json:"description"`
	Required    bool    `json:"required"`
	Schema      *Schema `json:"schema"`
}

// Media is a body of one media type.
type Media struct {
	Schema  *Schema `json:"schema"`
	Example any     `json:"example,omitempty"`
}

// Add files an operation under its path and its topic, which is described by about if it is new.
func (d *Document) Add(op *Operation, topic, about string) {
	op.Tags = []string{topic}
	at := slices.IndexFunc(d.Tags, func(tag Tag) bool { return tag.Name == topic })
	if at < 0 {
		at, d.Tags = len(d.Tags), append(d.Tags, Tag{Name: topic, Description: about})
	}
	d.Tags[at].Operations = append(d.Tags[at].Operations, op)
	if d.Paths[op.Path] == nil {
		d.Paths[op.Path] = map[string]*Operation{}
	}
	d.Paths[op.Path][strings.ToLower(op.Method)] = op
}
