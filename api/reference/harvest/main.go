// Command harvest copies the comments and constants of the API's types into comments.json, since reflection sees
// neither. It runs in api/reference. With -check it writes nothing, and fails if that file is stale.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const output = "comments.json"

var sources = []string{
	"api/*.go", "resource/*.go", "orchestrator/pilot/protocol.go", "cradle/cradle.go", "cradle/note.go", "cradle/records.go", "pairing/config.go", "pairing/game.go",
}

// harvest is what package reference reads as its source.
type harvest struct {
	Comments  map[string]string      `json:"comments"`
	Constants map[string][][3]string `json:"constants"`
}

func main() {
	check := flag.Bool("check", false, "fail if "+output+" is stale")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*check); err != nil {
		log.Fatal(err)
	}
}

func run(check bool) error {
	h := harvest{map[string]string{}, map[string][][3]string{}}
	for _, pattern := range sources {
		paths, _ := filepath.Glob("../../" + pattern) // the patterns are well formed
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				return err
			}
			h.readFile(file)
		}
	}
	fresh, err := json.MarshalIndent(h, "", "\t")
	if err != nil {
		return err
	}
	if fresh = append(fresh, '\n'); !check {
		return os.WriteFile(output, fresh, 0o644)
	}
	stored, err := os.ReadFile(output)
	if err == nil && !bytes.Equal(stored, fresh) {
		err = errors.New("api/reference/" + output + " is stale; run make generate")
	}
	return err
}

func (h harvest) readFile(file *ast.File) {
	prefix := file.Name.Name + "."
	for _, declaration := range file.Decls {
		block, ok := declaration.(*ast.GenDecl)
		if !ok {
			continue
		}
		if block.Tok == token.CONST {
			h.readConstants(prefix, block)
		}
		for _, spec := range block.Specs {
			if spec, ok := spec.(*ast.TypeSpec); ok {
				h.readFields(prefix+spec.Name.Name, spec.Type, spec.Name.IsExported())
				if spec.Name.IsExported() {
					h.note(prefix+spec.Name.Name, spec.Doc, block.Doc)
				}
			}
		}
	}
}

var parameterTag = regexp.MustCompile(`\b(path|query|header):"`)

// readFields takes parameters from any struct, and the fields of JSON from an exported one.
func (h harvest) readFields(owner string, typ ast.Expr, exported bool) {
	object, ok := typ.(*ast.StructType)
	if !ok {
		return
	}
	for _, field := range object.Fields.List {
		if field.Tag == nil || !exported && !parameterTag.MatchString(field.Tag.Value) {
			continue
		}
		for _, name := range field.Names {
			h.note(owner+"."+name.Name, field.Doc, field.Comment)
			h.readFields(owner+"."+name.Name, field.Type, exported)
		}
	}
}

// readConstants files a block's exported strings under their type, or else under the name of the first.
func (h harvest) readConstants(prefix string, block *ast.GenDecl) {
	var key string
	for _, spec := range block.Specs {
		spec, _ := spec.(*ast.ValueSpec)
		if len(spec.Values) != 1 || !spec.Names[0].IsExported() {
			continue
		}
		literal, ok := spec.Values[0].(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING {
			continue
		}
		name := spec.Names[0].Name
		if typ, named := spec.Type.(*ast.Ident); named {
			key = prefix + typ.Name
		}
		key = cmp.Or(key, prefix+name)
		value, _ := strconv.Unquote(literal.Value) // it has been parsed
		h.Constants[key] = append(h.Constants[key], [3]string{name, value, oneLine(spec.Doc, spec.Comment)})
	}
}

func (h harvest) note(key string, comments ...*ast.CommentGroup) {
	if text := oneLine(comments...); text != "" {
		h.Comments[key] = text
	}
}

func oneLine(comments ...*ast.CommentGroup) string {
	return strings.Join(strings.Fields(cmp.Or(comments...).Text()), " ")
}
