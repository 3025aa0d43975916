// Package rating is Mark Glickman's Glicko-2 rating system.
package rating

import "math"

const (
	scale = 400 / math.Ln10 // rating points to one of Glicko-2's own units
	tau   = 0.5             // how fast volatility may change

	maxDeviation         = 350
	provisionalDeviation = 110

	// Unbounded, a run of upsets feeds the volatility, which makes for bigger upsets, until it overflows.
	maxVolatility = 0.1
	// No game is taken as certain, since a certain one has infinite variance.
	minChance = 1e-9
)

// Rating is a player's strength and how well it is known.
type Rating struct {
	Rating     float64 `json:"rating"`
	Deviation  float64 `json:"deviation"`  // the true strength is within twice this, 95 times in 100
	Volatility float64 `json:"volatility"` // how erratic the results are
}

// Initial is the rating of someone who has not played.
var Initial = Rating{Rating: 1500, Deviation: maxDeviation, Volatility: 0.06}

// Outcome is one game, from one player's side.
type Outcome struct {
	Opponent Rating  // as it was before the game
	Score    float64 // 1 for a win, 0.5 for a draw, 0 for a loss
}

// After returns the rating at the end of one period with these games.
func (r Rating) After(outcomes ...Outcome) Rating {
	if len(outcomes) == 0 {
		return r.Idle(1)
	}
	var information, surprise float64
	for _, o := range outcomes {
		weight := 1 / math.Sqrt(1+3*square(o.Opponent.Deviation/scale/math.Pi))
		expected := 1 / (1 + math.Exp(-weight*(r.Rating-o.Opponent.Rating)/scale))
		expected = min(max(expected, minChance), 1-minChance)
		information += square(weight) * expected * (1 - expected)
		surprise += weight * (o.Score - expected)
	}
	volatility := min(r.nextVolatility(1/information, surprise/information), maxVolatility)
	variance := 1 / (1/(square(r.Deviation/scale)+square(volatility)) + information)
	return Rating{
		Rating:     r.Rating + scale*variance*surprise,
		Deviation:  min(scale*math.Sqrt(variance), maxDeviation),
		Volatility: volatility,
	}
}

// nextVolatility is step 5 of Glickman's description, given his v and delta. It finds the root of f,
// which is the logarithm of the new volatility squared, by the Illinois method.
func (r Rating) nextVolatility(variance, improvement float64) float64 {
	const tolerance = 1e-6
	start := math.Log(square(r.Volatility))
	spread := square(r.Deviation/scale) + variance
	excess := square(improvement) - spread
	f := func(x float64) float64 {
		ex := math.Exp(x)
		return ex*(excess-ex)/(2*square(spread+ex)) - (x-start)/square(tau)
	}

	// Without an excess f's first term is above -1/2, so with tau below 2 one step down brackets the root.
	a, b := start, start-tau
	if excess > 0 {
		b = math.Log(excess)
	}
	for fa, fb := f(a), f(b); math.Abs(b-a) > tolerance; {
		c := a + (a-b)*fa/(fb-fa)
		fc := f(c)
		if fc*fb <= 0 {
			a, fa = b, fb
		} else {
			fa /= 2
		}
		b, fb = c, fc
	}
	return math.Exp(a / 2)
}

// Idle returns the rating after so many periods without a game: less certain, but no less than a
// newcomer's. Negative periods, as from a clock set back, count as none.
func (r Rating) Idle(periods float64) Rating {
	if periods > 0 {
		r.Deviation = min(math.Sqrt(square(r.Deviation)+periods*square(scale*r.Volatility)), maxDeviation)
	}
	return r
}

// Provisional reports whether the rating is too uncertain to rank by.
func (r Rating) Provisional() bool { return r.Deviation > provisionalDeviation }

func square(x float64) float64 { return x * x }
