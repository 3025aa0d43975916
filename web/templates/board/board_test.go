package board

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// table is a game between ana and bo, kept both by the rules and as a match.
type table struct {
	game  games.Game
	match resource.Match
}

func sit(name string) *table {
	rules, _ := games.Lookup(name)
	game := rules.New(games.Deal{1})
	return &table{game, showing(resource.Match{Game: name, Seats: []string{"ana", "bo"}}, game)}
}

func (b *table) legal(t require.TestingT) (legal []map[string]json.RawMessage) {
	data, err := json.Marshal(b.game.Legal())
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &legal))
	return legal
}

func (b *table) play(t require.TestingT, move resource.Move) {
	move["player"] = json.RawMessage(`"` + b.match.Seats[b.game.Turn()] + `"`)
	require.NoError(t, b.game.Play(read(move)))
	b.match.Moves = append(b.match.Moves, move)
	b.match = showing(b.match, b.game)
}

// after plays moves as they are typed, parted by commas.
func after(t *testing.T, game, typed string) *table {
	b := sit(game)
	for text := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' }) {
		move, found := Choose(b.match, b.legal(t), text)
		require.True(t, found, text)
		b.play(t, move)
	}
	return b
}

func html(t *testing.T, component templ.Component) string {
	var drawn strings.Builder
	require.NoError(t, component.Render(t.Context(), &drawn))
	return drawn.String()
}

func TestEachBoardShowsItsPositionAndLastMove(t *testing.T) {
	boards := map[string][]string{
		"chess":    {"Nf3", `class="last" x="6" y="7"`, `class="last" x="5" y="5"`, `href="#knight" transform="translate(5 5)"`, "White: knight f3, pawn a2"},
		"connect4": {"1,1", `class="last" cx="0" cy="4"`, "Column 1, from the bottom: red, yellow"},
		"go":       {"A9,j8", `0,0 -1,-1" marker-mid="url(#stone-black)"`, `class="last on-white" cx="8" cy="1"`, "In black: A9. In white: J8", ">J<"},
		"gomoku":   {"A15,B15,B14,C15,C13,D15,E11,E15,D12", `cx="3" cy="3"`, `class="winning" x1="0" y1="0" x2="4" y2="4"`},
		"poker":    {"discard 1 4", ">drew 2<", "Seat 1: face down. Seat 2: face down"},
		"reversi":  {"d3", `class="last on-black" cx="3" cy="2"`, `"-1,-1 4,4 -1,-1" marker-mid="url(#counter-white)"`},
	}
	shapes := html(t, Shapes())
	for _, game := range games.Names() {
		drawn := html(t, Draw(View{Match: after(t, game, boards[game][0]).match, Large: true}))
		for _, markup := range boards[game][1:] {
			require.Contains(t, drawn, markup, game)
		}
		for _, used := range regexp.MustCompile(`(?:href="|url\()#([\w-]+)`).FindAllStringSubmatch(drawn+html(t, Draw(Sample(game)))+shapes, -1) {
			require.Contains(t, shapes, `id="`+used[1]+`"`, game)
		}
		require.Equal(t, after(t, game, strings.Join(looks[game].opening, ",")).match.Board, Sample(game).Board)
	}
}

func TestEveryGameCanBeClickedTypedAndReplayed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := sit(rapid.SampledFrom(games.Names()).Draw(t, "game"))
		look, positions := looks[b.match.Game], []resource.Position{b.match.Position}
		for range rapid.IntRange(1, 12).Draw(t, "moves") {
			legal := b.legal(t)
			if len(legal) == 0 {
				break
			}
			move := rapid.SampledFrom(legal).Draw(t, "move")
			name := look.name(read(move))
			chosen, _ := Choose(b.match, legal, name)
			require.Equal(t, move, chosen)
			if look.targets != nil && name != "pass" {
				targets := look.targets(View{Match: b.match, Flipped: rapid.Bool().Draw(t, "flipped")}, b.game.Legal())
				require.True(t, slices.ContainsFunc(targets, func(c target) bool { return slices.Contains(c.moves, name) }))
			}
			b.play(t, move)
			positions = append(positions, b.match.Position)
		}
		moves := rapid.IntRange(0, len(b.match.Moves)).Draw(t, "after")
		then, known := After(b.match, moves)
		require.True(t, known)
		require.Equal(t, positions[moves], then.Position)
	})
}

func TestChessIsTypedAsPlayersWriteIt(t *testing.T) {
	b := after(t, "chess", "e4,d5,exd5,c7-c6,nf3,Qb6,Bb5,a6,0-0,a5,dxc6,a4,cxb7+,Kd8,bxa8=N")
	require.Equal(t, strings.Fields("e4 d5 exd5 c6 Nf3 Qb6 Bb5 a6 O-O a5 dxc6 a4 cxb7+ Kd8 bxa8=N"), Names(b.match))
	require.Equal(t, "White +10", Tally(b.match))
	places := whereabouts(b.match)
	require.Equal(t, []int{62, 61, 0, -1}, []int{places[60], places[63], places[52], places[0]}, "the king, its rook, the pawn, and the rook that it took")
	checked, _ := After(b.match, 13)
	require.Equal(t, []int{4, -1}, []int{checkedKing(checked), checkedKing(b.match)})

	b = after(t, "chess", "d4,e5,Bd2,Bb4,a3,Bc3")
	for text, from := range map[string]int{"bxc3": 49, "Bxc3": 51} {
		move, _ := Choose(b.match, b.legal(t), text)
		require.Equal(t, from, *read(move).From)
	}
	for _, text := range []string{"BXC3", "", "x", "e5", "pass"} {
		_, found := Choose(b.match, b.legal(t), text)
		require.False(t, found, text)
	}
}

func TestAPassIsOfferedWhereItIsLegal(t *testing.T) {
	require.True(t, MayPass(sit("go").legal(t)))
	require.False(t, MayPass(sit("reversi").legal(t)))
	stuck := after(t, "reversi", "d3,c3,b3,b2,f5,a3,a1,c1")
	require.True(t, MayPass(stuck.legal(t)))
	_, found := Choose(stuck.match, stuck.legal(t), "pass")
	require.True(t, found)
}

func TestAReplayOfPokerTurnsNoCardOverEarly(t *testing.T) {
	m := after(t, "poker", "keep all,discard 5").match
	m.Hands = [][]int{{0, 21, 35, 51, 12}, {1, 2, 3, 4, 5}}
	require.Contains(t, html(t, Draw(View{Match: m})), "Seat 1: 2 of clubs, 10 of diamonds, J of hearts, A of spades, A of clubs")
	for moves := range 2 {
		then, _ := After(m, moves)
		require.Equal(t, 10, strings.Count(html(t, Draw(View{Match: then})), "#card-back"))
	}
}

func TestABoardMakesSenseWithoutItsPositionOrMoves(t *testing.T) {
	for _, game := range games.Names() {
		m := after(t, game, Example(game)).match
		m.MovesMissing = true
		require.False(t, Replayable(m))
		require.NotContains(t, html(t, Draw(View{Match: m, Large: true})), `class="last`, game)

		m.MovesMissing, m.Position = false, resource.Position{}
		require.Contains(t, html(t, Draw(View{Match: m, Large: true})), "could not be read", game)

		for _, odd := range []string{`-1`, `999`, `"e4"`, `null`} {
			m, value := sit(game).match, json.RawMessage(odd)
			m.Moves = []resource.Move{{"at": value, "column": value, "from": value, "to": value, "discard": value}}
			view := View{Match: m, Large: true}
			require.NotContains(t, html(t, Draw(view)), `class="last`, "%s %s", game, odd)
			require.NotContains(t, html(t, Targets(view, 0, []map[string]json.RawMessage{m.Moves[0]})), "data-moves", "%s %s", game, odd)
			require.Equal(t, []string{"?"}, Names(m))
		}
	}
}
