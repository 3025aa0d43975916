package reference

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

//go:embed page.css
var style string

var styleHash = sha256.Sum256([]byte(style))

// PagePolicy is the page's Content-Security-Policy: it may use its own style sheet, and load nothing.
var PagePolicy = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) +
	"'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Page renders the document as one page of HTML, which needs no script and no other file.
func Page(d *Document) ([]byte, error) {
	var html bytes.Buffer
	err := d.page().Render(context.Background(), &html)
	return html.Bytes(), err
}

// row is a field or a parameter.
type row struct {
	name, description string
	// in is where a parameter goes.
	in       string
	required bool
	schema   *Schema
}

func (op *Operation) rows() (rows []row) {
	for _, p := range op.Parameters {
		rows = append(rows, row{p.Name, p.Description, p.In, p.Required, p.Schema})
	}
	return rows
}

// rowsOf lists an object's fields, with those of an unnamed object after the field that holds it.
func rowsOf(object *Schema, prefix string) (rows []row) {
	for _, name := range object.PropertyOrder {
		field := object.Properties[name]
		rows = append(rows, row{name: prefix + name, description: field.Description, required: slices.Contains(object.Required, name), schema: field})
		rows = append(rows, rowsOf(field, prefix+name+".")...)
	}
	return rows
}

// verbRow is one form of a command.
type verbRow struct {
	verb string
	args *Schema
}

func (d *Document) verbRows(union *Schema) (rows []verbRow) {
	for _, form := range union.OneOf {
		own := resolve(d.Components.Schemas, form).AllOf[1].Properties
		rows = append(rows, verbRow{fmt.Sprint(own["verb"].Enum[0]), own["args"]})
	}
	return rows
}

// schemaNames leaves out the forms of a command, which are shown together.
func (d *Document) schemaNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Components.Schemas)), func(name string) bool { return d.Components.Schemas[name].AllOf != nil })
}

func (op *Operation) statuses(failures bool) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(op.Responses)), func(status int) bool { return (op.Responses[status].Codes != nil) != failures })
}

func (op *Operation) takes(scheme string) bool {
	return slices.ContainsFunc(op.Security, func(way map[string][]string) bool { return way[scheme] != nil })
}

func (op *Operation) body() Media { return op.RequestBody.Content["application/json"] }

// curl is a command that calls the operation with its examples.
func (op *Operation) curl() string {
	command, path := "curl ", op.Path
	for _, p := range op.Parameters {
		value := "$" + strings.ToUpper(p.Name)
		if len(p.Schema.Examples) > 0 {
			value = fmt.Sprint(p.Schema.Examples[0])
		}
		path = strings.ReplaceAll(path, "{"+p.Name+"}", value)
	}
	if ok := op.Responses[http.StatusOK]; ok != nil && ok.Content["text/event-stream"].Schema != nil {
		command += "-N "
	}
	if op.Method != http.MethodGet {
		command += "-X " + op.Method + " "
	}
	lines := []string{command + `"$GATEWAY_URL` + path + `"`}
	if op.takes(OperatorToken) {
		lines = append(lines, `-H "Authorization: Bearer $GATEWAY_TOKEN"`)
	} else if op.takes(AgentToken) {
		lines = append(lines, `-H "Authorization: Bearer $AGENT_TOKEN"`)
	}
	if op.Accept != "" {
		lines = append(lines, `-H "Accept: `+op.Accept+`"`)
	}
	if op.RequestBody != nil {
		body, err := json.MarshalIndent(op.body().Example, "  ", "  ")
		must(err)
		lines = append(lines, `-H "Content-Type: application/json"`, "-d '"+strings.ReplaceAll(string(body), "'", `'\''`)+"'")
	}
	return strings.Join(lines, " \\\n  ")
}

// alternatives are the schemas of which a value is one.
func alternatives(schema *Schema) []*Schema {
	all := slices.Concat(schema.AnyOf, schema.OneOf)
	for _, typ := range schema.Types {
		one := *schema
		one.Type, one.Types = typ, nil
		all = append(all, &one)
	}
	return all
}

func typeName(schema *Schema) string {
	switch {
	case schema.Type == "":
		return "any"
	case schema.Format == "date-time" && schema.Type == "string":
		return "time"
	default:
		return schema.Type
	}
}

// constraints says in words what a value is held to.
func constraints(schema *Schema) string {
	parts := []string{
		span(schema.Minimum, schema.Maximum, ""), span(schema.MinLength, schema.MaxLength, " characters"), span(schema.MinItems, schema.MaxItems, " entries"),
		schema.Pattern,
	}
	if schema.Default != nil {
		parts = append(parts, "default "+strings.Trim(string(schema.Default), `"`))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func span[N int | float64](low, high *N, unit string) string {
	switch {
	case low == nil && high == nil:
		return ""
	case low == nil:
		return fmt.Sprintf("up to %d%s", int(*high), unit)
	case high == nil:
		return fmt.Sprintf("from %d%s", int(*low), unit)
	case *low == *high:
		return fmt.Sprintf("%d%s", int(*low), unit)
	default:
		return fmt.Sprintf("%d to %d%s", int(*low), int(*high), unit)
	}
}

func meanings(schema *Schema) []string {
	descriptions, _ := schema.Extra[enumDescriptions].([]string)
	return descriptions
}

func topicAnchor(name string) string {
	return "topic-" + strings.NewReplacer(" ", "-", "'", "").Replace(strings.ToLower(name))
}

// title spells the operation's ID as words.
func (op *Operation) title() string {
	words := strings.Fields(twoHumps.ReplaceAllString(op.ID, "$1 $2"))
	for i, word := range words {
		if word[1:] == strings.ToLower(word[1:]) && word != "Cradle" {
			words[i] = strings.ToLower(word)
		}
	}
	return capitalised(strings.Join(words, " "))
}

// fewValues gives the values of a field, or of its entries, unless they are so many that the link to them serves better.
func (d *Document) fewValues(field *Schema) []any {
	const few = 9
	if values := resolve(d.Components.Schemas, cmp.Or(field.Items, field)).Enum; len(values) <= few {
		return values
	}
	return nil
}
