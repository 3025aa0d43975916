package cradle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

// documentWith puts a value at a dotted path.
func documentWith(path string, value any) []byte {
	for _, key := range slices.Backward(strings.Split(path, ".")) {
		value = fmt.Sprintf(`{%q:%v}`, key, value)
	}
	return fmt.Append(nil, value)
}

func TestLimitsAreReadUnderPlausibleNames(t *testing.T) {
	var want cradle.Limits
	for limit, paths := range map[*int]string{
		&want.Batch: `limits.max_batch limits.maxBatch limits.batch max_batch_size limits.batch.max limits.commands_per_request
			limits.maxCommandsPerRequest`,
		&want.InFlight: `limits.max_pending limits.pending limits.maxPendingCommands limits.in_flight limits.unfinished_commands
			limits.queue_size limits.maxQueue queue.max queue.max_pending limits.commands.outstanding`,
		&want.ActionsPerMinute: `limits.actions_per_minute limits.actionsPerMin rate_limits.actions.per_minute limits.per_minute.actions
			limits.action_requests_per_minute limits.commands-per-minute limits.per_id.actions_per_minute`,
		&want.RequestsPerMinute: `limits.requests_per_minute rateLimit.requests.perMinute limits.per_minute.requests total_requests_per_minute`,
		&want.CommandsPerDay: `limits.history_size limits.historyLimit limits.max_history history.max_entries limits.commands_per_day
			quota.daily_commands limits.command_history_size`,
	} {
		for path := range strings.FieldsSeq(paths) {
			for _, value := range []int{3, 2000} {
				want = cradle.ManualLimits
				*limit = value
				require.Equal(t, cradle.Capabilities{Limits: want, Recognised: []string{path}, Document: documentWith(path, value)}, cradle.ParseCapabilities(documentWith(path, value)))
			}
		}
	}
}

func TestOtherNumbersChangeNoLimit(t *testing.T) {
	for path := range strings.FieldsSeq(`
		errors.QUEUE_FULL errors.HISTORY_FULL.status limits.queue_time_ms limits.queue_timeout limits.pending_lease limits.pending_ttl
		limits.history limits.history_hours history.max_age limits.history_lifetime_ms speech.history_size missions.max_pending
		limits.batch_bytes limits.max_batch_length limits.batch.min limits.global_queue_size stats.pending
		limits.ip.requests_per_minute limits.runtime_requests_per_minute limits.anonymous_requests_per_minute
		limits.actions_per_minute_burst limits.actions_per_hour limits.requests_per_day limits.commands_per_session
		limits.record_saves_per_minute records.requests_per_minute actions.wait.minutes.max commands.wait.default_minute
		limits.max_commands limits.max version`) {
		for _, value := range []int{3, 2000} {
			require.Equal(t, cradle.Capabilities{Limits: cradle.ManualLimits, Document: documentWith(path, value)}, cradle.ParseCapabilities(documentWith(path, value)), path)
		}
	}
}

func TestOddDocumentsLeaveTheManualsLimits(t *testing.T) {
	documents := []string{``, `<html>`, `null`, `[1]`, `{"limits":[12,90]}`, `{"sandbox":{"on":true}}`}
	for _, value := range []string{`0`, `-1`, `0.5`, `1e9`, `"many"`, `null`, `true`, `[99]`} {
		documents = append(documents, string(documentWith("limits.actions_per_minute", value)))
	}
	for _, document := range documents {
		read := cradle.ParseCapabilities([]byte(document))
		require.Equal(t, cradle.Capabilities{Limits: cradle.ManualLimits, Document: read.Document}, read, document)
		require.Equal(t, byte('{'), read.Document[0], "what is passed on is always an object")
	}
}

func TestTheLowerOfTwoReadingsWins(t *testing.T) {
	read := cradle.ParseCapabilities([]byte(`{"sandbox":true,"actions_per_minute":30,"limits":{"actionsPerMinute":20},"rate":{"actions_per_min":40}}`))
	require.Equal(t, 20, read.Limits.ActionsPerMinute)
	require.Equal(t, []string{"limits.actionsPerMinute"}, read.Recognised)
	require.True(t, read.Sandbox)
}
