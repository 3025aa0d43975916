package web_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
)

func TestTheFleetPageFollowsEveryChangeToTheRoster(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "bo", "cy")
	require.Equal(t, []string{"ana", "bo", "cy"}, listed(s.page("/")))
	s.sendForm("/agents/ana/profile", "name=Zed&brain=bot")
	s.sendForm("/agents/bo/remove", "")
	s.AddWorld("di")
	require.Equal(t, []string{"cy", "di", "Zed"}, listed(s.await("/", "di bot")))
}

func TestTheChartOutlastsARestartAndOwnsUpToAGap(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("mira", "bo")
	for _, c := range s.Submit("mira", hello, `{"verb":"talk","args":{"target":"nobody"}}`) {
		s.Ended("mira", c.ID)
	}
	s.Restart()
	require.NotContains(t, s.await("/", "Completed 1 Failed 1", "NO_TARGET × 1"), "no longer kept")

	// The stream moves on while nobody looks, and loses the event of a pause.
	options, err := redis.ParseURL(s.RedisURL)
	require.NoError(t, err)
	client := redis.NewClient(options)
	defer client.Close()
	s.sendForm("/agents/bo/pause", "")
	s.sendForm("/agents/mira/pause", "")
	require.NoError(t, client.XTrimMaxLen(t.Context(), "{cgw}:events", 1).Err())
	s.await("/", "Paused 2", "no longer kept")
}
