package games

import (
	"cmp"
	"slices"
)

// Scores are from the side of the seat to move.
const (
	winScore = 1 << 20
	mustMove = -2 * winScore // the floor of a position that cannot be judged as it stands
)

const (
	maxDepth = 64
	// maxExtension is how far past its depth a search follows forcing moves.
	maxExtension = 10
	// killerUrge brings forward a move that refuted a sibling of the position.
	killerUrge = 50
)

// branch is a move in a game's own code. The greater its urge, the sooner it is tried.
type branch struct{ code, urge int }

func byUrge(a, b branch) int { return cmp.Compare(b.urge, a.urge) }

// node is a position as alpha-beta sees it.
type node[N any] interface {
	// open gives the score that the mover has without moving, and appends the moves worth trying, which
	// at a depth of 0 or less are only the forcing ones. It may skip them if the floor reaches beta.
	open(m *meter, depth, beta int, into []branch) (floor int, moves []branch)
	child(code int) N
	// code reports false for a move that the rules forbid.
	code(Move) (int, bool)
}

type treeSearch[N node[N]] struct {
	*meter
	depth   int // of this iteration
	killers [maxDepth + maxExtension + 1]int
	moves   [maxDepth + maxExtension + 1][]branch // each ply's buffer
}

// choice is a move at the root.
type choice struct{ index, code, bonus int }

// alphaBeta deepens until the budget is spent. Each move gets a seeded bonus below jitter, so that games vary.
func alphaBeta[N node[N]](root N, offered []Move, m *meter, jitter int) (index int, ok bool) {
	choices := rootChoices(root, offered, m, jitter)
	if len(choices) == 0 {
		return 0, false
	}
	s := &treeSearch[N]{meter: m}
	for s.depth = 1; s.depth <= maxDepth && len(choices) > 1 && !s.aborted(); s.depth++ {
		best := mustMove
		for i, c := range choices {
			score := c.bonus - s.negamax(root.child(c.code), s.depth-1, 1, mustMove, c.bonus-best)
			if s.aborted() {
				break
			}
			if decided(score) {
				score -= c.bonus // which must not outweigh a sooner win
			}
			if score > best {
				best = score
				copy(choices[1:], choices[:i])
				choices[0] = c
			}
		}
		if decided(best) {
			break
		}
	}
	return choices[0].index, true
}

func decided(score int) bool { return max(score, -score) > winScore/2 }

// rootChoices are the offered moves that are worth trying or, if none is, all that are legal.
func rootChoices[N node[N]](root N, offered []Move, m *meter, jitter int) []choice {
	_, promising := root.open(m, maxDepth, -mustMove, nil)
	var legal, worthy []choice
	for _, i := range m.random.Perm(len(offered)) {
		if code, ok := root.code(offered[i]); ok {
			c := choice{index: i, code: code, bonus: m.random.IntN(jitter)}
			legal = append(legal, c)
			if slices.ContainsFunc(promising, func(b branch) bool { return b.code == code }) {
				worthy = append(worthy, c)
			}
		}
	}
	if len(worthy) == 0 {
		return legal
	}
	return worthy
}

// aborted lets the first iteration overspend, so that even the least budget sees one move ahead.
func (s *treeSearch[N]) aborted() bool { return s.stopped || s.depth > 1 && s.exhausted() }

func (s *treeSearch[N]) negamax(position N, depth, ply, alpha, beta int) int {
	best, moves := position.open(s.meter, depth, beta, s.moves[ply][:0])
	if best == -winScore {
		return best + ply // a later loss is the lesser one
	}
	if best >= beta || len(moves) == 0 {
		return best
	}
	if depth == -maxExtension {
		return max(best, -winScore/4)
	}
	s.moves[ply] = moves
	for i := range moves {
		if moves[i].code == s.killers[ply] {
			moves[i].urge += killerUrge
		}
	}
	slices.SortStableFunc(moves, byUrge)
	for _, move := range moves {
		best = max(best, -s.negamax(position.child(move.code), depth-1, ply+1, -beta, -max(alpha, best)))
		if best >= beta || s.aborted() {
			s.killers[ply] = move.code
			break
		}
	}
	return best
}
