package live

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// element draws <id>children</id>.
func element(id string, children ...templ.Component) templ.Component {
	return templ.Join(templ.Raw("<"+id+">"), templ.Join(children...), templ.Raw("</"+id+">"))
}

// marked draws an element as a Part.
func marked(id string, children ...templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		return Part(id).Render(templ.WithChildren(ctx, element(id, children...)), w)
	})
}

func randomContent(t *rapid.T, id string) []templ.Component {
	text := rapid.SampledFrom([]string{"", "", "", "하늘", slot})
	content := []templ.Component{templ.Raw(templ.EscapeString(text.Draw(t, "text")))}
	for _, suffix := range []string{"a", "b"} {
		if len(id) < len(RootID)+3 && rapid.IntRange(0, 9).Draw(t, "present") < 9 {
			content = append(content, marked(id+suffix, randomContent(t, id+suffix)...))
		}
	}
	return content
}

func TestPatchesTurnOneDrawingIntoTheNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var shown *part
		screen := "<page></page>"
		for range 4 {
			page := element(RootID, randomContent(t, RootID)...)
			drawn, err := record(t.Context(), RootID, page)
			require.NoError(t, err)
			for _, patch := range drawn.since(shown) {
				before, rest, found := strings.Cut(screen, "<"+patch.ID+">")
				require.True(t, found, "the viewer has no %s", patch.ID)
				_, after, _ := strings.Cut(rest, "</"+patch.ID+">")
				screen = before + patch.HTML + after
			}
			var plain strings.Builder
			require.NoError(t, page.Render(t.Context(), &plain))
			require.Equal(t, plain.String(), screen)
			require.Empty(t, drawn.since(drawn))
			shown = drawn
		}
	})
}
