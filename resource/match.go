package resource

import (
	"encoding/json"
	"time"
)

// AnyCharacter is the Character of a match that leaves the choice of opponent to the game.
const AnyCharacter = "any"

// Play is how games are to be played.
type Play struct {
	Game string `json:"game" schema:"Game" example:"chess"`
	// MoveTime is how many seconds an external brain has for each move: 120 by default.
	MoveTime float64 `json:"move_time,omitempty" range:"1,3600"`
	// InvitationTime is how many seconds an external brain has to accept: 120 by default.
	InvitationTime float64 `json:"invitation_time,omitempty" range:"1,3600"`
	// Seed makes the bots' choices repeatable. It never decides a deal.
	Seed *uint64 `json:"seed,omitempty"`
	Staging
}

// NewMatch is the body that starts a match. The first player invites the second.
type NewMatch struct {
	// Players are names or public IDs.
	Players []string `json:"players" range:"1,2" example:"Ari,Bo"`
	// Character, with a single player, is one of the game's own to play against: its ID in the world, or AnyCharacter.
	Character string `json:"character,omitempty"`
	Play
}

// Match is a game between two agents, or between an agent and someone else in its world.
type Match struct {
	Activity
	Game    string   `json:"game" schema:"Game"`
	Players []string `json:"players"` // names, the host first
	// Outsider is the one of the players who is not in the fleet, if there is one.
	Outsider string `json:"outsider,omitempty"`
	// Invited names the players who have yet to accept.
	Invited []string `json:"invited,omitempty"`
	// Seats names the players in the order that they move, once they sit.
	Seats []string `json:"seats"`
	// Turn names the player to move.
	Turn *string `json:"turn"`
	// AnswerBy is when the invitation expires, or when an external brain that is to move loses on time.
	AnswerBy *time.Time `json:"answer_by,omitempty"`
	Moves    []Move     `json:"moves"`
	// MovesMissing is set if an outsider's moves could not be read from the board.
	MovesMissing bool `json:"moves_missing,omitempty"`
	Position
	// Winner is a name. It is null until the end, and for a draw.
	Winner *string `json:"winner"`
	// Score is in the game's own terms, the first seat first.
	Score string `json:"score,omitempty"`
	// Ratings is what the result did to each player's rating, if it counted.
	Ratings []RatingChange `json:"ratings,omitempty"`

	// Tournament is the public_id of the one that it belongs to, and Round its round there.
	Tournament string `json:"tournament,omitempty"`
	Round      int    `json:"round,omitempty"`
}

// Position is what a spectator may see of a game. Each game has one of the fields, unless Cradle's board could not be read.
type Position struct {
	// Board lists the cells row by row from the top left: 0 empty, 1 the first seat's, 2 the second's.
	Board []int `json:"board,omitempty"`
	// Pieces lists the squares of a chess board from a8 to h1: "" empty, capitals White.
	Pieces []string `json:"pieces,omitempty"`
	// Hands holds each seat's cards in poker: -1 until the showdown.
	Hands [][]int `json:"hands,omitempty"`
}

// Move is one entry of a table's legal list, with the name of its "player" added.
type Move map[string]json.RawMessage

// MatchList is one page of matches, newest first.
type MatchList struct {
	Matches    []Match `json:"matches"`
	NextCursor *string `json:"next_cursor"`
}

// Answer is the body with which a player accepts, declines or resigns, or an entrant withdraws.
type Answer struct {
	// Agent is a name or a public_id. With an agent's token it may be left out.
	Agent  string `json:"agent" presence:"optional" example:"Bo"`
	Reason string `json:"reason,omitempty" range:",200"`
}

// The statuses of a Table.
const (
	TableWaiting   = "waiting"
	TablePlaying   = "playing"
	TableFinished  = "finished"
	TableCancelled = "cancelled"
)

// Table is a match as one of its players sees it, in the format of Cradle's own tables and with its field names.
type Table struct {
	ID      string        `json:"id"` // the match's public_id
	Game    string        `json:"game" schema:"Game"`
	Venue   Venue         `json:"venue"`
	Status  string        `json:"status" enum:"TableWaiting"`
	Players []TablePlayer `json:"players"`
	// Turn is the index in Players of the one to move.
	Turn int `json:"turn"`
	// Board is a match's board or pieces, or in a world whatever Cradle gave.
	Board json.RawMessage `json:"board,omitempty" schema:"any"`
	// Hands holds each seat's cards in poker, which are -1 until the showdown, and OwnHand this player's.
	Hands   [][]int `json:"hands,omitempty"`
	OwnHand []int   `json:"ownHand,omitempty"`
	// Legal is given only when the table waits for this player's move, and Invited when it waits for its consent.
	Legal    []map[string]json.RawMessage `json:"legal,omitempty"`
	Invited  bool                         `json:"invited,omitempty"`
	AnswerBy *time.Time                   `json:"answer_by,omitempty"`
	Over     bool                         `json:"over"`
	Winner   *int                         `json:"winner"` // an index into Players
	Reason   string                       `json:"reason,omitempty"`
	Score    string                       `json:"score,omitempty"`
}

// TablePlayer is a player at a Table. An agent's ID is its public_id.
type TablePlayer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// TableList is an agent's invitations and games, and those that ended in the last two minutes.
type TableList struct {
	Tables []Table `json:"tables"`
}

// Who may invite an agent, beside agents' names and "tag:" followed by a tag.
const (
	FromAnyone = "anyone"
	FromFleet  = "fleet"
	TagPrefix  = "tag:"
)

// How an agent answers an invitation that its policy allows.
const (
	AcceptAuto = "auto"
	AcceptAsk  = "ask"
)

// Policy says which invitations an agent takes. A missing field has its default, and an empty list allows nothing.
type Policy struct {
	// Games is all of them by default.
	Games []string `json:"games" schema:"Game" presence:"optional"`
	// From lists who may invite it: agents' names, TagPrefix followed by a tag, FromFleet or FromAnyone.
	// The last is the default, and includes strangers in the agent's world.
	From []string `json:"from" presence:"optional" range:",1000"`
	// Accept is AcceptAsk by default for an external brain, and AcceptAuto for any other.
	Accept string `json:"accept" enum:"AcceptAuto" presence:"optional"`
	// Talks is how it answers an invitation to a talk from one of those: auto, which is the default, ask or never.
	Talks string `json:"talks" enum:"auto,ask,never" presence:"optional"`
}

// RatingChange is a player's rating before and after a match.
type RatingChange struct {
	Agent  string  `json:"agent"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// Rating is an agent's Glicko-2 rating at one game.
type Rating struct {
	Rank     int     `json:"rank"`
	Agent    string  `json:"agent"`
	PublicID string  `json:"public_id"`
	Rating   float64 `json:"rating"`
	// Deviation is the uncertainty: the true strength is within twice this, 95 times in 100.
	Deviation  float64 `json:"deviation"`
	Volatility float64 `json:"volatility"`
	// Provisional is set while the Deviation is still large.
	Provisional bool      `json:"provisional"`
	Played      int       `json:"played"`
	Wins        int       `json:"wins"`
	Draws       int       `json:"draws"`
	Losses      int       `json:"losses"`
	PlayedAt    time.Time `json:"played_at"`
}

// Leaderboard is one page of a game's ratings, ranked by the rating less twice its deviation.
type Leaderboard struct {
	Game       string   `json:"game" schema:"Game"`
	Ratings    []Rating `json:"ratings"`
	NextCursor *string  `json:"next_cursor"`
}
