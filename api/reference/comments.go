package reference

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

//go:generate go run ./harvest

//go:embed comments.json
var harvested []byte

// source is what the Go source says and reflection cannot see.
type source struct {
	// Comments are keyed as in resource.Agent and resource.Agent.Name.
	Comments map[string]string
	// Constants are keyed by their type, or else by the first of their block.
	Constants map[string][]constant
	// values has the value of each constant whose name could not be a plain word.
	values map[string]string
}

type constant [3]string

func (c constant) name() string    { return c[0] }
func (c constant) value() string   { return c[1] }
func (c constant) comment() string { return c[2] }

var (
	word       = regexp.MustCompile(`[A-Za-z][\w\[\]]*(\.[a-z]+)*`)
	definition = regexp.MustCompile(`^(an?|the|its|how|what|when|where) `)
	twoHumps   = regexp.MustCompile(`([a-z])([A-Z])`)
)

func readSource() source {
	s := source{values: map[string]string{}}
	must(json.Unmarshal(harvested, &s))
	for _, block := range s.Constants {
		for _, c := range block {
			if twoHumps.MatchString(c.name()) {
				s.values[c.name()] = c.value()
			}
		}
	}
	return s
}

// must is for what depends on nothing but the program's own types and tags, all of which the tests describe.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func keyOf(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[") // a generic type's name has its arguments
	return path.Base(t.PkgPath()) + "." + name
}

// wireName is what callers know a field as, or "" if they never see it.
func wireName(field reflect.StructField) string {
	name, _, _ := strings.Cut(cmp.Or(field.Tag.Get("json"), field.Tag.Get("path"), field.Tag.Get("query"), field.Tag.Get("header")), ",")
	if name == "-" {
		return ""
	}
	return name
}

// translate turns a comment on a struct, or on one of its fields, into Markdown with the names that callers know.
func (s source) translate(comment string, fields []reflect.StructField) string {
	return word.ReplaceAllStringFunc(comment, func(name string) string {
		if i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Name == name && wireName(f) != "" }); i >= 0 {
			name = wireName(fields[i])
		} else if value, known := s.values[name]; known {
			name = value
		} else if !strings.ContainsAny(name, "_[") {
			return name
		}
		return "`" + name + "`"
	})
}

// sentence makes one of a phrase, such as a remark at the end of a line.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	return capitalised(strings.TrimSuffix(text, ".")) + "."
}

func capitalised(text string) string {
	return strings.ToUpper(text[:1]) + text[1:]
}

// ofType describes a type that callers know by the given name.
func (s source) ofType(key, name string, fields []reflect.StructField) string {
	if _, rest, found := strings.Cut(s.Comments[key], " "); found {
		return name + " " + s.translate(rest, fields)
	}
	return ""
}

// ofField describes a field of the struct whose key is given. One without a comment shares that of a neighbour which names it.
func (s source) ofField(t reflect.Type, key string, field reflect.StructField) string {
	declarer := t
	if depth := len(field.Index) - 1; depth > 0 {
		declarer = t.FieldByIndex(field.Index[:depth]).Type
		key = keyOf(declarer)
	}
	comment := s.Comments[key+"."+field.Name]
	for i := field.Index[len(field.Index)-1] - 1; i >= 0 && comment == ""; i-- {
		if above := s.Comments[key+"."+declarer.Field(i).Name]; slices.Contains(word.FindAllString(above, -1), field.Name) {
			comment = above
		} else if above != "" {
			break
		}
	}
	fields := reflect.VisibleFields(t)
	text := s.translate(comment, fields)
	// Beside its field, "`agent` is a name" reads better as "A name", unless the sentence goes on to another field.
	rest, defines := strings.CutPrefix(text, "`"+wireName(field)+"` is ")
	if defines && definition.MatchString(rest) && !slices.ContainsFunc(fields, func(f reflect.StructField) bool { return strings.Contains(rest, "and `"+wireName(f)+"`") }) {
		text = rest
	}
	return sentence(text)
}
