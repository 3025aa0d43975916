package missions

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

func TestARequestThatLeavesTheBoardIsFinishedOnlyAfterItsReport(t *testing.T) {
	for last, want := range map[errand]string{
		{Verb: cradle.VerbReportMission, Phase: cradle.Completed}:  ReasonReportDelivered,
		{Verb: cradle.VerbReportMission, Phase: cradle.Failed}:     ReasonNotOnBoard,
		{Verb: cradle.VerbConfirmMission, Phase: cradle.Completed}: ReasonNotOnBoard,
	} {
		parties := []activity.Member{{Name: "Ari"}, {Name: "Bo"}}
		m := &script{Parties: parties, Board: &resource.Posting{ID: []byte("1"), State: cradle.MissionReady}, Errand: last, Post: posting{Sent: true}}
		s := &activity.Stage{Record: &activity.Record{Members: parties, Owing: true}}
		for range longLull + 1 {
			require.False(t, s.State.Ended())
			s.Now++
			actor := activity.Actor{Agent: &orchestrator.Agent{}, Sight: cradle.ParseObservation([]byte(`{"missions":[]}`)), SeenAt: s.Now}
			s.Actors = []activity.Actor{actor, actor}
			m.advance(t.Context(), s)
		}
		require.Equal(t, want, *s.Reason)
		require.False(t, show(s.Record, m).LeftOpen)
	}
}
