package notation

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"cradle-gateway/games"
)

const pgnLineLength = 79

var (
	pgnEscaper      = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	pgnResults      = map[int]string{0: "1-0", 1: "0-1", games.Draw: "1/2-1/2"}
	pgnTerminations = [...]string{Normal: "normal", Resignation: "normal", Time: "time forfeit", Forfeit: "abandoned"}
)

// PGN writes a game of chess in export format. If a move is illegal, it writes nothing.
func PGN(w io.Writer, h Header, moves []games.Move) error {
	if err := h.check(); err != nil {
		return err
	}
	tokens, err := movetext(moves)
	if err != nil {
		return err
	}
	date, result, termination := "????.??.??", "*", "unterminated"
	if !h.Date.IsZero() {
		date = h.Date.UTC().Format("2006.01.02")
	}
	if h.Finished {
		result, termination = pgnResults[h.Winner], pgnTerminations[h.Ending]
	}
	var text strings.Builder
	for _, tag := range [][2]string{
		{"Event", h.Event}, {"Site", h.Site}, {"Date", date}, {"Round", h.Round},
		{"White", h.Players[0]}, {"Black", h.Players[1]}, {"Result", result}, {"Termination", termination},
	} {
		fmt.Fprintf(&text, "[%s \"%s\"]\n", tag[0], pgnEscaper.Replace(oneLine(cmp.Or(tag[1], "?"))))
	}
	column := pgnLineLength // so that the moves begin after an empty line
	for _, token := range append(tokens, result) {
		gap := " "
		if column += 1 + len(token); column > pgnLineLength {
			gap, column = "\n", len(token)
		}
		text.WriteString(gap + token)
	}
	_, err = io.WriteString(w, text.String()+"\n\n")
	return err
}

func movetext(moves []games.Move) (tokens []string, err error) {
	game := games.NewChess()
	for ply, move := range moves {
		token, err := game.SAN(move)
		if err == nil {
			err = game.Play(move)
		}
		if err != nil {
			return nil, illegal(ply, err)
		}
		if ply%2 == 0 {
			token = fmt.Sprintf("%d. %s", ply/2+1, token)
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}
