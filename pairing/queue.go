package pairing

import "math/bits"

// queue finds the earliest games whose entrants are free, without looking through all that wait.
// Only a pair's earliest waiting game is a candidate, and a candidate found to have a busy entrant
// is set aside until that entrant is free. So one result brings back at most two games an opponent.
type queue struct {
	candidates []uint64 // a bit for each game number
	setAside   [][]int  // by entrant
	rematch    []int32  // by game number: the same pair's next game
	latest     []int32  // by pairIndex: the pair's last game
}

func newQueue(entrants int) queue {
	return queue{
		setAside: make([][]int, entrants),
		rematch:  []int32{0},
		latest:   make([]int32, pairCount(entrants)),
	}
}

func pairCount(entrants int) int { return entrants * (entrants - 1) / 2 }

// pairIndex numbers the unordered pairs of different entrants from 0.
func pairIndex(a, b int) int { return pairCount(max(a, b)) + min(a, b) }

func (q *queue) offer(game int) { q.candidates[game/64] |= 1 << (game % 64) }

func (t *Tournament) enqueue(g Game) {
	q := &t.queue
	q.rematch = append(q.rematch, 0)
	if g.Number/64 == len(q.candidates) {
		q.candidates = append(q.candidates, 0)
	}
	if g.Second == NoOne {
		return
	}
	latest := &q.latest[pairIndex(g.First, g.Second)]
	if *latest != 0 && t.games[*latest-1].waiting() {
		q.rematch[*latest] = int32(g.Number)
	} else {
		q.offer(g.Number)
	}
	*latest = int32(g.Number)
}

func (t *Tournament) release(entrant int) {
	q := &t.queue
	t.entrants[entrant].playing = 0
	for _, game := range q.setAside[entrant] {
		q.offer(game)
	}
	q.setAside[entrant] = q.setAside[entrant][:0]
}

func (t *Tournament) startGames(room int) {
	q := &t.queue
	for word := range q.candidates {
		for room > 0 && q.candidates[word] != 0 {
			bit := bits.TrailingZeros64(q.candidates[word])
			q.candidates[word] &^= 1 << bit
			g := &t.games[word*64+bit-1]
			switch {
			case !g.waiting():
			case t.entrants[g.First].playing != 0:
				q.setAside[g.First] = append(q.setAside[g.First], g.Number)
			case t.entrants[g.Second].playing != 0:
				q.setAside[g.Second] = append(q.setAside[g.Second], g.Number)
			default:
				t.decide(Event{Kind: KindStarted, Game: g.Number})
				room--
			}
			if next := q.rematch[g.Number]; next != 0 && !g.waiting() {
				q.offer(int(next))
			}
		}
	}
}

// met reports whether two entrants have been paired, played or not. To meet NoOne is to have a bye.
func (t *Tournament) met(a, b int) bool {
	if min(a, b) == NoOne {
		return t.entrants[max(a, b)].Byes > 0
	}
	return t.queue.latest[pairIndex(a, b)] != 0
}
