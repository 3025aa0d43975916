package api

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/pilot"
)

func TestEveryNoteIsOfAnOperationAndEveryTopicHasOne(t *testing.T) {
	fleet := &orchestrator.Fleet{}
	var patterns []string
	for _, op := range (Services{Fleet: fleet, Pilots: &pilot.Pilots{Fleet: fleet}}).operations() {
		patterns = append(patterns, op.pattern)
		require.Contains(t, topicNotes, op.topic)
		require.Contains(t, accessNotes, op.access)
	}
	for pattern := range operationNotes {
		require.Contains(t, patterns, pattern)
	}
}
