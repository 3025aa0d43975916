package rating

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGlickmansExample(t *testing.T) {
	got := Rating{1500, 200, 0.06}.After(
		Outcome{Rating{1400, 30, 0.06}, 1},
		Outcome{Rating{1550, 100, 0.06}, 0},
		Outcome{Rating{1700, 300, 0.06}, 0},
	)
	require.InDelta(t, 1464.05, got.Rating, 0.005)
	require.InDelta(t, 151.52, got.Deviation, 0.005)
	require.InDelta(t, 0.059996, got.Volatility, 0.000001)
}

func TestRatingsStayBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, score := range map[string]func(game int) float64{
		"lopsided":     func(int) float64 { return 1 },
		"random":       func(int) float64 { return float64(random.IntN(3)) / 2 },
		"long streaks": func(game int) float64 { return float64(game / 500 % 2) },
		"streaks":      func(game int) float64 { return float64(game / 20 % 2) },
	} {
		a, b := Initial, Initial
		for game := range 100_000 {
			s := score(game)
			a, b = a.After(Outcome{b, s}), b.After(Outcome{a, 1 - s})
			for _, r := range []Rating{a, b} {
				bounded := math.Abs(r.Rating-1500) < 2500 && r.Deviation > 0 && r.Deviation <= 350 &&
					r.Volatility > 0 && r.Volatility <= maxVolatility
				if !bounded {
					t.Fatalf("%s, game %d: %+v", name, game, r)
				}
			}
		}
	}
}

func TestAWinNeverLowersARatingNorALossRaisesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	anyRating := func() Rating {
		return Rating{1500 + random.NormFloat64()*math.Pow(10, 5*random.Float64()), 1 + 349*random.Float64(), 0.01 + 0.09*random.Float64()}
	}
	for range 20_000 {
		r, opponent := anyRating(), anyRating()
		after := func(score float64) float64 { return r.After(Outcome{opponent, score}).Rating }
		if loss, draw, win := after(0), after(0.5), after(1); !(loss <= min(r.Rating, draw) && max(r.Rating, draw) <= win) {
			t.Fatalf("%+v against %+v: %v, %v, %v", r, opponent, loss, draw, win)
		}
	}
}

func TestIdlingWidensOnlyTheDeviation(t *testing.T) {
	r := Rating{1800, 60, 0.06}
	require.InDelta(t, 60.899, r.Idle(1).Deviation, 0.001)
	require.InDelta(t, r.Idle(3).Deviation, r.Idle(0.5).Idle(2.5).Deviation, 1e-9)
	require.Equal(t, r.Idle(1), r.After())
	require.Equal(t, Rating{1800, 350, 0.06}, r.Idle(1e9))
	require.Equal(t, r, r.Idle(-1000))
	require.False(t, r.Idle(78).Provisional())
	require.True(t, r.Idle(79).Provisional())
}

func TestInitialAsStored(t *testing.T) {
	stored, err := json.Marshal(Initial)
	require.NoError(t, err)
	require.JSONEq(t, `{"rating":1500,"deviation":350,"volatility":0.06}`, string(stored))
	require.True(t, Initial.Provisional())
}
