package sandbox_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

func (c *client) newest() sandbox.RequestRecord {
	board := c.Board(c.now, c.ID)
	return board[len(board)-1]
}

func TestAMessageWaitsForTheReceptionistAtEachStep(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		ari, bo := s.pair()
		s.SlowReception(ari.ID, time.Minute)
		require.Equal(t, "completed", ari.do("requestMission", object{"title": "T", "body": "B", "kind": "message"}))
		it := object{"mission": byDialect[any](s, 1, "1")}
		require.Equal(t, cradle.CodeCannotNow, bo.do("acceptMission", it))
		bo.hold(time.Minute)
		s.Reload(s.now, ari.ID)
		require.Equal(t, cradle.CodeNotAvailable, bo.do("acceptMission", object{"mission": byDialect[any](s, "1", 1)}))
		require.Equal(t, cradle.CodeCannotNow, ari.do("acceptMission", it))
		require.Equal(t, "completed", bo.do("acceptMission", it))

		require.Equal(t, "completed", bo.do("replyMission", object{"mission": it["mission"], "text": "Here."}))
		require.Equal(t, byDialect(s, cradle.CodeCannotNow, "completed"), ari.do("confirmMission", it))
		require.Equal(t, cradle.CodeCannotNow, bo.do("reportMission", it))
		ari.hold(time.Minute)
		require.Equal(t, "completed", ari.do("confirmMission", it))
		require.Equal(t, "completed", bo.do("reportMission", it))
		require.Equal(t, byDialect(s, "reported", "ready"), ari.newest().State)
		ari.hold(time.Minute)

		require.Equal(t, cradle.CodeCannotNow, ari.do("cancelMission", it))
		require.Equal(t, cradle.CodeCannotNow, bo.do("deleteMission", it))
		require.Equal(t, "completed", ari.do("deleteMission", it))
		require.Contains(t, string(ari.observe().Body), `"state":"reported"`)
		ari.hold(time.Minute + tick)
		require.Contains(t, string(ari.observe().Body), `"missions":[]`)
	})
}

func TestOnlyRealGatheringInTheRequestedSceneCounts(t *testing.T) {
	ari, bo := newStage(t, sandbox.Options{}).pair()
	ari.do("requestMission", object{"title": "T", "body": "B", "kind": "gather", "scene": "out", "target": "약초", "quantity": 2})
	bo.do("gather", object{"resource": "약초", "scene": "out"})
	require.Equal(t, "completed", bo.do("acceptMission", object{"mission": 1}))
	for _, step := range []struct {
		resource, scene, state string
		progress               int
	}{{"약초", "lake", "accepted", 0}, {"목재", "out", "accepted", 0}, {"약초", "out", "accepted", 1}, {"약초", "out", "ready", 2}} {
		require.Equal(t, "completed", bo.do("gather", object{"resource": step.resource, "scene": step.scene}))
		require.Equal(t, []any{step.state, step.progress}, []any{bo.newest().State, bo.newest().Progress})
	}
	require.Equal(t, "completed", ari.do("cancelMission", object{"mission": 1}))
	require.Equal(t, "cancelling", ari.newest().State)
	require.Equal(t, cradle.CodeCannotNow, bo.do("reportMission", object{"mission": 1}))
	require.Equal(t, "failed", ari.newest().State)
}
