package notation

import (
	"fmt"
	"io"
	"strings"
	"time"

	"cradle-gateway/games"
)

const (
	sgfColours      = "BW" // by seat
	sgfMovesPerLine = 12
)

var (
	sgfEscaper = strings.NewReplacer(`\`, `\\`, `]`, `\]`)
	sgfEndings = [...]string{Resignation: "R", Time: "T", Forfeit: "F"}
)

// SGF writes a game of go in file format 4. If a move is illegal, it writes nothing.
func SGF(w io.Writer, h Header, moves []games.Move) error {
	if err := h.check(); err != nil {
		return err
	}
	var game games.Go
	var nodes strings.Builder
	for ply, move := range moves {
		if err := game.Play(move); err != nil {
			return illegal(ply, err)
		}
		if ply%sgfMovesPerLine == 0 {
			nodes.WriteByte('\n')
		}
		point := "" // a pass
		if move.At != nil {
			point = fmt.Sprintf("%c%c", 'a'+*move.At%games.GoSize, 'a'+*move.At/games.GoSize)
		}
		fmt.Fprintf(&nodes, ";%c[%s]", sgfColours[ply%2], point)
	}
	date := ""
	if !h.Date.IsZero() {
		date = h.Date.UTC().Format(time.DateOnly)
	}
	// Of the rule sets that readers know, the Chinese is nearest: area scoring, no suicide, no repeated board.
	root := fmt.Sprintf("(;FF[4]GM[1]CA[UTF-8]SZ[%d]KM[%.1f]RU[Chinese]", games.GoSize, games.Komi)
	for _, property := range [][2]string{
		{"EV", h.Event}, {"PC", h.Site}, {"DT", date}, {"RO", h.Round},
		{"PB", h.Players[0]}, {"PW", h.Players[1]}, {"RE", sgfResult(h, &game)},
	} {
		if property[1] != "" {
			root += fmt.Sprintf("\n%s[%s]", property[0], sgfEscaper.Replace(oneLine(property[1])))
		}
	}
	_, err := io.WriteString(w, root+nodes.String()+")\n")
	return err
}

// sgfResult takes the header's word for who won, and adds the margin only if the board agrees.
func sgfResult(h Header, game *games.Go) string {
	switch outcome, over := game.Outcome(); {
	case !h.Finished:
		return "Void"
	case h.Winner == games.Draw:
		return "0"
	case h.Ending == Normal && over && outcome.Winner == h.Winner:
		return outcome.Score
	}
	return fmt.Sprintf("%c+%s", sgfColours[h.Winner], sgfEndings[h.Ending])
}
