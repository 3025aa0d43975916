package reference

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"cradle-gateway/cradle"
)

const (
	refPrefix        = "#/components/schemas/"
	enumDescriptions = "x-enum-descriptions"
)

// Ref refers to a named schema.
func Ref(name string) *Schema { return &Schema{Ref: refPrefix + name} }

// Schemas makes the schemas of Go types, and gathers those that have names.
type Schemas struct {
	Named map[string]*Schema

	source source
	nameOf func(reflect.Type) string
	types  map[string]reflect.Type
}

// NewSchemas names each type's schema with nameOf.
func NewSchemas(nameOf func(reflect.Type) string) *Schemas {
	return &Schemas{Named: map[string]*Schema{}, source: readSource(), nameOf: nameOf, types: map[string]reflect.Type{}}
}

// Of gives the schema of a type, which for a struct or an enumeration is a reference.
func (s *Schemas) Of(t reflect.Type) *Schema {
	inferred, err := jsonschema.ForType(t, nil)
	must(err)
	return s.refine(inferred, t, "")
}

// refine turns what the library infers, which is all inline, into what callers meet. key is where an unnamed type is declared.
func (s *Schemas) refine(inferred *Schema, t reflect.Type, key string) *Schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return s.refine(inferred, t.Elem(), key)
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[json.RawMessage]():
		return AnyObject()
	case t.PkgPath() == "":
		return s.spellOut(inferred, t, key)
	}
	name := s.nameOf(t)
	if known, taken := s.types[name]; !taken {
		s.types[name], s.Named[name] = t, s.spellOut(inferred, t, keyOf(t))
		var fields []reflect.StructField
		if t.Kind() == reflect.Struct {
			fields = reflect.VisibleFields(t)
		}
		s.Named[name].Description = s.source.ofType(keyOf(t), name, fields)
	} else if known != t {
		panic(fmt.Sprintf("%s and %s would both be the schema %s", known, t, name))
	}
	return Ref(name)
}

// AnyObject is an object whose fields are not the gateway's to describe.
func AnyObject() *Schema { return &Schema{Type: "object", AdditionalProperties: &Schema{}} }

func (s *Schemas) spellOut(schema *Schema, t reflect.Type, key string) *Schema {
	if len(schema.Types) > 0 { // whether it may be null is for its field to say
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	switch t.Kind() {
	case reflect.Slice:
		schema.Items = s.refine(schema.Items, t.Elem(), key)
	case reflect.Map:
		return AnyObject()
	case reflect.String:
		s.enumerate(schema, s.source.Constants[key], t)
	case reflect.Struct:
		schema.AdditionalProperties = nil // a reply may gain fields
		for _, field := range reflect.VisibleFields(t) {
			if name := wireName(field); name != "" {
				schema.Properties[name] = s.field(schema.Properties[name], t, key, field)
				if field.Tag.Get("presence") == "optional" {
					schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
				}
			}
		}
	}
	return schema
}

// AddEnum names the constants of a type, such as pairing.Format, that a plain string field holds.
func (s *Schemas) AddEnum(name, key string) {
	s.Named[name] = &Schema{Type: "string", Description: s.source.ofType(key, name, nil)}
	s.enumerate(s.Named[name], s.source.Constants[key], reflect.TypeFor[string]())
}

func (s *Schemas) enumerate(schema *Schema, constants []constant, t reflect.Type) {
	var descriptions []string
	for _, c := range constants {
		comment := c.comment()
		if phrased, ok := reflect.ValueOf(c.value()).Convert(t).Interface().(interface{ Phrase() string }); ok {
			comment = "waits for " + phrased.Phrase()
		}
		schema.Enum, descriptions = append(schema.Enum, c.value()), append(descriptions, sentence(s.source.translate(comment, nil)))
	}
	if cmp.Or(descriptions...) != "" {
		schema.Extra = map[string]any{enumDescriptions: descriptions}
	}
}

// Parameter gives the schema of a field of an operation's input, with its description.
func (s *Schemas) Parameter(input reflect.Type, field reflect.StructField) *Schema {
	inferred, err := jsonschema.ForType(field.Type, nil)
	must(err)
	return s.field(inferred, input, keyOf(input), field)
}

func (s *Schemas) field(inferred *Schema, owner reflect.Type, key string, field reflect.StructField) *Schema {
	schema := s.refine(inferred, field.Type, key+"."+field.Name)
	s.applyTags(schema, owner, field.Tag)
	presence, omitted := field.Tag.Get("presence"), strings.Contains(field.Tag.Get("json"), ",omit")
	if presence == "nullable" || field.Type.Kind() == reflect.Pointer && !omitted && presence != "always" {
		if schema.Ref != "" {
			schema = &Schema{AnyOf: []*Schema{schema, {Type: "null"}}}
		} else {
			schema.Type, schema.Types = "", []string{schema.Type, "null"}
		}
	}
	schema.Description = s.source.ofField(owner, key, field)
	return schema
}

// resolve follows a reference.
func resolve(named map[string]*Schema, schema *Schema) *Schema {
	if name, refers := strings.CutPrefix(schema.Ref, refPrefix); refers {
		return named[name]
	}
	return schema
}

// Body describes a request's body. The gateway refuses a field that it does not know, and the schema says so.
func (s *Schemas) Body(t reflect.Type) Media {
	schema := s.Of(t)
	object := resolve(s.Named, schema)
	if object.Properties == nil {
		return Media{Schema: schema}
	}
	object.AdditionalProperties = nothing()
	return Media{Schema: schema, Example: exampleOf(object)}
}

func nothing() *Schema { return &Schema{Not: &Schema{}} }

// exampleOf writes the fields that have an example, in their own order.
func exampleOf(object *Schema) json.RawMessage {
	var fields []string
	for _, name := range object.PropertyOrder {
		if examples := object.Properties[name].Examples; len(examples) > 0 {
			fields = append(fields, fmt.Sprintf("%q:%s", name, cradle.Encode(examples[0])))
		}
	}
	return json.RawMessage("{" + strings.Join(fields, ",") + "}")
}
