package sandbox

import (
	"slices"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
)

// OffenceKind names a rule that a client can break.
type OffenceKind string

// The rules.
const (
	OffenceBatchSize      OffenceKind = "batch_size"
	OffenceQueueFull      OffenceKind = "queue_full"
	OffenceActionRate     OffenceKind = "action_rate"
	OffenceRequestRate    OffenceKind = "request_rate"
	OffenceHistoryFull    OffenceKind = "history_full"
	OffenceRetryAfter     OffenceKind = "retry_after_ignored"
	OffenceIDConflict     OffenceKind = "id_conflict"
	OffenceMalformed      OffenceKind = "malformed"
	OffenceHeaders        OffenceKind = "headers"
	OffenceTooManyIDs     OffenceKind = "too_many_ids"
	OffenceVerbNotOffered OffenceKind = "verb_not_offered"
	OffenceKeyExposed     OffenceKind = "key_exposed"

	OffenceSaveRate        OffenceKind = "save_rate"
	OffenceNoPersona       OffenceKind = "no_persona"
	OffenceConflictRetried OffenceKind = "conflict_retried"
)

// Offence is one breach of a rule, whether or not the call was refused for it.
type Offence struct {
	At     time.Time   `json:"at"`
	Kind   OffenceKind `json:"kind"`
	Detail string      `json:"detail"`
}

// Call is one request that reached the sandbox with a key of the ID.
type Call struct {
	At       time.Time `json:"at"`
	Op       cradle.Op `json:"op"`                 // empty if it could not be read
	Commands []string  `json:"commands,omitempty"` // the IDs sent or asked for
	Status   int       `json:"status"`
	Code     string    `json:"code,omitempty"` // set for every refusal, even one with status 200
}

// Record is the truth about one command ID, whatever results would say of it.
type Record struct {
	ID         string       `json:"id"`
	Verb       string       `json:"verb"`
	ReceivedAt time.Time    `json:"received_at"` // the first time
	Stores     int          `json:"stores"`      // times taken as new; above 1, it was resent after being forgotten
	Starts     int          `json:"starts"`      // times the game began it
	StartedAt  time.Time    `json:"started_at,omitzero"`
	EndedAt    time.Time    `json:"ended_at,omitzero"`
	Phase      cradle.Phase `json:"phase"` // cancelled for one that a reload forgot
	Reason     string       `json:"reason,omitempty"`
	Forgotten  bool         `json:"forgotten"` // ever, by a reload or after 24 hours
	Hung       bool         `json:"hung"`      // ever, by a reload
}

// TableRecord is the truth about one table that has closed, or that a reload took.
type TableRecord struct {
	ID       string       `json:"id"` // a reload starts these again
	Game     string       `json:"game"`
	Players  [2]string    `json:"players"` // character IDs, by seat
	Moves    []games.Move `json:"moves"`
	Finished bool         `json:"finished"` // played out
	Winner   int          `json:"winner"`   // a seat; games.Draw if drawn or not finished
}

// Memory is one private record that was stored.
type Memory struct {
	Revision  int    `json:"revision"`
	RequestID string `json:"request_id"` // empty for a guardian's
	Title     string `json:"title"`
	Body      string `json:"body"`
}

// Ledger is what one ID has done, oldest first and on the caller's clock. Later
// events do not change it. Its slices are shared with other readers: do not write to them.
type Ledger struct {
	Offences         []Offence     `json:"offences"`
	Calls            []Call        `json:"calls"`
	Commands         []Record      `json:"commands"`
	Tables           []TableRecord `json:"tables"`
	Memories         []Memory      `json:"memories"`
	PersonaRevision  int           `json:"persona_revision"`
	Controlled       bool          `json:"controlled"` // the lease is held
	Releases         int           `json:"releases"`
	Lapses           int           `json:"lapses"`             // times the lease ran out
	LapsesMidCommand int           `json:"lapses_mid_command"` // of those, with a command unfinished
	SessionChanges   int           `json:"session_changes"`
	Strikes          int           `json:"strikes"` // calls that Faults struck
}

// A ledger keeps at least this many of each; a day at the manual's limits fits.
const (
	keptOffences = 10_000
	keptCalls    = 130_000
	keptTables   = 2_000
	keptRecords  = 20_000
)

// Ledger reports on an ID as of now.
func (s *Sandbox) Ledger(now time.Time, id string) (l Ledger) {
	s.at(now, id, func(a *account) {
		a.book.lent = true
		l = a.book.Ledger
		l.Offences, l.Calls, l.Commands = slices.Clip(l.Offences), slices.Clip(l.Calls), slices.Clip(l.Commands)
		l.Tables, l.Memories, l.Controlled = slices.Clip(l.Tables), slices.Clip(l.Memories), a.held
	})
	return l
}

// book keeps a Ledger so that reading it copies nothing: offences, calls and tables are
// only appended to, and records are copied at the first change after a read.
type book struct {
	Ledger
	position map[string]int // in Commands, by ID
	lent     bool
}

// newBook starts with empty lists, which JSON shows as [] and not as null.
func newBook() book {
	return book{Ledger: Ledger{Offences: []Offence{}, Calls: []Call{}, Commands: []Record{}, Tables: []TableRecord{}, Memories: []Memory{}}, position: map[string]int{}}
}

// trim drops the oldest entries, a quarter of keep at a time so that it is seldom done.
func trim[T any](entries []T, keep int) []T {
	if len(entries) < keep+keep/4 {
		return entries
	}
	return slices.Clone(entries[len(entries)-keep:])
}

func (b *book) offend(at time.Time, kind OffenceKind, detail string) {
	b.Offences = append(trim(b.Offences, keptOffences), Offence{At: at, Kind: kind, Detail: detail})
}

func (b *book) log(c Call) { b.Calls = append(trim(b.Calls, keptCalls), c) }

func (b *book) logTable(t TableRecord) { b.Tables = append(trim(b.Tables, keptTables), t) }

// record returns a command's entry, to be changed at once, and makes it if there is none.
func (b *book) record(cmd *command) *Record {
	if b.lent {
		b.Commands, b.lent = slices.Clone(b.Commands), false
	}
	if i, ok := b.position[cmd.ID]; ok {
		return &b.Commands[i]
	}
	if kept := trim(b.Commands, keptRecords); len(kept) < len(b.Commands) {
		b.Commands = kept
		clear(b.position)
		for i, r := range kept {
			b.position[r.ID] = i
		}
	}
	b.position[cmd.ID] = len(b.Commands)
	b.Commands = append(b.Commands, Record{ID: cmd.ID, Verb: cmd.Verb, ReceivedAt: cmd.received, Phase: cmd.phase})
	return &b.Commands[len(b.Commands)-1]
}
