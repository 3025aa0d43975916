package reference

import (
	"encoding/json"
	"path"
	"reflect"
	"strconv"
	"strings"

	"cradle-gateway/cradle"
)

// applyTags adds what a field's tags say. The package's comment lists them.
func (s *Schemas) applyTags(schema *Schema, owner reflect.Type, tag reflect.StructTag) {
	entry := schema
	if schema.Items != nil {
		entry = schema.Items
	}
	if name := tag.Get("schema"); name == "any" {
		*entry = Schema{}
	} else if name != "" {
		*entry = *Ref(name)
	}
	if values := tag.Get("enum"); values != "" {
		s.enumerate(entry, s.source.Constants[path.Base(owner.PkgPath())+"."+values], reflect.TypeFor[string]())
		if entry.Enum == nil {
			entry.Enum = Choices(strings.Split(values, ","))
		}
	}
	if low, high, bounded := strings.Cut(tag.Get("range"), ","); bounded {
		Bound(schema, limit(low), limit(high))
	}
	if text := tag.Get("default"); text != "" {
		schema.Default = cradle.Encode(valueOf(schema, text))
	}
	if text := tag.Get("example"); text != "" {
		schema.Examples = []any{valueOf(schema, text)}
	}
}

// Choices makes an enumeration.
func Choices(values []string) (enum []any) {
	for _, value := range values {
		enum = append(enum, value)
	}
	return enum
}

func limit(text string) *int {
	if text == "" {
		return nil
	}
	n, err := strconv.Atoi(text)
	must(err)
	return &n
}

// Bound limits a list's entries, a string's length or a number's value. An end that is nil stays open.
func Bound(schema *Schema, low, high *int) *Schema {
	asFloat := func(n *int) *float64 {
		if n == nil {
			return nil
		}
		return new(float64(*n))
	}
	switch schema.Type {
	case "array":
		schema.MinItems, schema.MaxItems = low, high
	case "string":
		schema.MinLength, schema.MaxLength = low, high
	default:
		schema.Minimum, schema.Maximum = asFloat(low), asFloat(high)
	}
	return schema
}

// valueOf reads a tag's value: JSON or else a string, and for a list one entry of JSON or else strings between commas.
func valueOf(schema *Schema, text string) any {
	switch isJSON := json.Valid([]byte(text)); {
	case schema.Type == "array" && isJSON:
		return []json.RawMessage{json.RawMessage(text)}
	case schema.Type == "array":
		return strings.Split(text, ",")
	case isJSON:
		return json.RawMessage(text)
	default:
		return text
	}
}
