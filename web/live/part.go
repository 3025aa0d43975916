package live

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/a-h/templ"
)

// slot holds a nested part's place in its parent's markup. Escaped text cannot spell it.
const slot = "<!--part-->"

// part is an element as it was drawn, with the parts inside it kept apart.
type part struct {
	id       string
	shell    string
	children []*part
}

type parentKey struct{}

// Part marks its children, which must be one element with this id, as something that can be sent alone.
// Parts nest. Outside a Hub it draws its children and nothing more.
func Part(id string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		element := templ.GetChildren(ctx)
		ctx = templ.ClearChildren(ctx)
		parent, recording := ctx.Value(parentKey{}).(*part)
		if !recording {
			return element.Render(ctx, w)
		}
		child, err := record(ctx, id, element)
		if err != nil {
			return err
		}
		parent.children = append(parent.children, child)
		_, err = io.WriteString(w, slot)
		return err
	})
}

func record(ctx context.Context, id string, element templ.Component) (*part, error) {
	p := &part{id: id}
	var shell strings.Builder
	err := element.Render(context.WithValue(ctx, parentKey{}, p), &shell)
	p.shell = shell.String()
	return p, err
}

func (p *part) writeTo(html *strings.Builder) {
	rest := p.shell
	for _, child := range p.children {
		var before string
		before, rest, _ = strings.Cut(rest, slot)
		html.WriteString(before)
		child.writeTo(html)
	}
	html.WriteString(rest)
}

// since lists the smallest parts that turn an earlier drawing, which may be nil, into this one.
func (p *part) since(earlier *part) []Patch {
	sameID := func(a, b *part) bool { return a.id == b.id }
	if earlier == nil || p.shell != earlier.shell || !slices.EqualFunc(p.children, earlier.children, sameID) {
		var html strings.Builder
		p.writeTo(&html)
		return []Patch{{ID: p.id, HTML: html.String()}}
	}
	var patches []Patch
	for i, child := range p.children {
		patches = append(patches, child.since(earlier.children[i])...)
	}
	return patches
}
