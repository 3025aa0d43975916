package matches

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/games/notation"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// FormatJSON is the format of record that every game has.
const FormatJSON = "json"

var notations = map[string]struct {
	format string
	write  func(io.Writer, notation.Header, []games.Move) error
}{"chess": {"pgn", notation.PGN}, "go": {"sgf", notation.SGF}}

// Formats lists the formats in which a game's records can be written, its own first.
func Formats(game string) []string {
	if own, has := notations[game]; has {
		return []string{own.format, FormatJSON}
	}
	return []string{FormatJSON}
}

// PickFormat checks a requested format against those offered, of which the first is the default.
func PickFormat(format, game string, offered []string) (string, error) {
	if format = cmp.Or(format, offered[0]); !slices.Contains(offered, format) {
		return "", resource.Invalid("format", "for %s must be one of: %s", game, strings.Join(offered, ", "))
	}
	return format, nil
}

var endings = map[string]notation.Ending{ReasonResigned: notation.Resignation, ReasonOutOfTime: notation.Time, activity.ReasonBrainFailed: notation.Forfeit}

// Record is a file that is ready to be written.
type Record struct {
	Format string
	Write  func(io.Writer) error

	resultOnly bool
}

// Record gives a match in one of its game's Formats.
func (m Matches) Record(ctx context.Context, id, format string) (Record, error) {
	record, err := m.RecordOrResult(ctx, id, format)
	if err == nil && record.resultOnly {
		err = resource.Invalid("format", "must be json for this match, whose moves our rules could not all follow")
	}
	return record, err
}

// RecordOrResult is Record, except that a game whose moves cannot be written gives just its players and result.
func (m Matches) RecordOrResult(ctx context.Context, id, format string) (Record, error) {
	record, match, err := m.Read(ctx, id)
	if err == nil {
		format, err = PickFormat(format, match.Game, Formats(match.Game))
	}
	if err != nil {
		return Record{}, err
	}
	if format == FormatJSON {
		return Record{Format: format, Write: func(w io.Writer) error { return json.NewEncoder(w).Encode(show(&record, match)) }}, nil
	}
	moves := match.moves()
	_, followed := match.replay(record.Venue)
	if !followed {
		moves = nil
	}

	header := notation.Header{
		Event: "Friendly game", Site: "Cradle Gateway", Date: record.CreatedAt, Winner: games.Draw, Finished: record.State == resource.Finished,
	}
	if record.Venue == resource.VenueWorld {
		header.Site = "Guild Tower"
		if m.Fleet.InSandbox() {
			header.Site = "Sandbox"
		}
	}
	if f := match.Fixture; f != nil {
		header.Event, header.Round = cmp.Or(f.Event, "Tournament "+f.Tournament), strconv.Itoa(f.Round)
	}
	seats := match.Seats
	if seats == nil {
		seats = []int{host, guest}
	}
	for seat, side := range seats {
		if header.Players[seat] = match.names(&record)[side]; match.Winner != nil && *match.Winner == side {
			header.Winner, header.Ending = seat, endings[*record.Reason]
		}
	}
	return Record{format, func(w io.Writer) error { return notations[match.Game].write(w, header, moves) }, !followed}, nil
}
