package games

import "github.com/corentings/chess/v2"

// pieceWorth is in hundredths of a pawn.
var pieceWorth = [...]int{chess.Queen: 920, chess.Rook: 500, chess.Bishop: 330, chess.Knight: 315, chess.Pawn: 100}

// pawnAdvance is by rank, counted from the pawn's own side.
var pawnAdvance = [chessSize]int{0, 0, 4, 10, 22, 45, 90, 0}

// endgameForce is the worth of enemy pieces, pawns aside, at which a king may come out.
const endgameForce = 1300

// chessPromise judges a quiet position for a seat.
func chessPromise(squares *[chessSquares]chess.Piece, seat int) int {
	var score, force, king, bishops, advance [2]int
	for at, piece := range squares {
		if piece == chess.NoPiece {
			continue
		}
		side, rank, kind := 0, at/chessSize, piece.Type()
		if piece.Color() == chess.Black {
			side, rank = 1, chessSize-1-rank
		}
		central := 3 - offCentre(at, chessSize)
		score[side] += pieceWorth[kind]
		switch kind {
		case chess.Pawn:
			score[side] += 8 * max(0, central-1) * min(rank, 3) / 2
			advance[side] += pawnAdvance[rank]
			continue
		case chess.King:
			king[side] = at
		case chess.Knight:
			score[side] += 14 * central
		case chess.Bishop:
			score[side] += 6*central + 12*min(rank, 1) + 30*bishops[side]
			bishops[side] = 1
		case chess.Rook:
			score[side] += 2*(3-offCentre(3*chessSize+at%chessSize, chessSize)) + 15*(rank/6)
		case chess.Queen:
			score[side] += 2 * central
		}
		force[side] += pieceWorth[kind]
	}
	for side := range 2 {
		if force[1-side] > endgameForce {
			score[side] += advance[side]/2 + kingShelter(squares, king[side], side)
			continue
		}
		score[side] += advance[side] + 12*(3-offCentre(king[side], chessSize))
		if force[side] > force[1-side]+pieceWorth[chess.Bishop] {
			score[side] += matingNet(king[side], king[1-side])
		}
	}
	return score[seat] - score[1-seat]
}

// kingShelter favours a king that stays on its first rank, away from the middle and behind pawns.
func kingShelter(squares *[chessSquares]chess.Piece, king, side int) int {
	if king/chessSize != side*(chessSize-1) {
		return -40
	}
	file, pawn, ahead := king%chessSize, chess.WhitePawn, chessSize
	if side == 1 {
		pawn, ahead = chess.BlackPawn, (chessSize-2)*chessSize
	}
	if file >= 3 && file <= 5 {
		return 0
	}
	shelter := 10
	for _, piece := range squares[ahead+max(file-1, 0) : ahead+min(file+2, chessSize)] {
		if piece == pawn {
			shelter += 12
		}
	}
	return shelter
}

// matingNet grows as the hunted king nears a corner and the hunter's king closes in.
func matingNet(hunter, hunted int) int {
	gap := func(a, b int) int { return max(a-b, b-a) }
	rank, file := hunted/chessSize, hunted%chessSize
	cornered := gap(2*rank, chessSize-1) + gap(2*file, chessSize-1)
	return 8*cornered + 10*(14-gap(hunter/chessSize, rank)-gap(hunter%chessSize, file))
}
