package pilot

import (
	"encoding/json"
	"slices"
	"strconv"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	// maxRelayed is as many lines as Cradle shows of its own.
	maxRelayed = 12
	// idsPerMillisecond spaces the IDs of relayed lines, which come from their times and so stay far from Cradle's own.
	idsPerMillisecond = 1000
)

type relayedLine struct {
	resource.Speech
	id int64
}

// relayed gives the lines that the gateway carried in the last two minutes. Those from before
// a reload are left out, as Cradle's are: under the new stream they would pass for new.
func (v *View) relayed() (lines []relayedLine) {
	since := max(v.Now.Add(-cradle.Lease), v.State.Sight.StreamAt)
	counts := map[clock.Time]int64{}
	for _, line := range v.Lines {
		if at := clock.At(line.At); line.Source == resource.SourceRelay && at >= since {
			lines = append(lines, relayedLine{line, int64(at)*idsPerMillisecond + counts[at]})
			counts[at]++
		}
	}
	return lines[max(len(lines)-maxRelayed, 0):]
}

// withLines puts relayed lines among Cradle's speech events, in order of time and in the same form.
func (v *View) withLines(raw json.RawMessage, lines []relayedLine) json.RawMessage {
	speech, dial := objectOf(raw), v.State.Sight.Dial
	var events []json.RawMessage
	_ = json.Unmarshal(speech["events"], &events) // anything but a list is as good as none
	sample, scene := speech["cursor"], ""
	if len(events) > 0 {
		sample = objectOf(events[0])["id"]
	}
	if v.Sight != nil {
		scene = v.Sight.Agent.Scene
	}
	for _, line := range lines {
		var id any = line.id
		if len(sample) > 0 && sample[0] == '"' {
			id = strconv.FormatInt(line.id, 10)
		}
		at := clock.At(line.At)
		place := slices.IndexFunc(events, func(event json.RawMessage) bool {
			var other struct{ At cradle.Timestamp }
			return json.Unmarshal(event, &other) == nil && other.At > dial.Read(at)
		})
		if place < 0 {
			place = len(events)
		}
		events = slices.Insert(events, place, json.RawMessage(cradle.Encode(map[string]any{
			"id": id, "at": dial.Write(at), "scene": scene, "speaker": v.inWorld(line.SpeakerID), "name": line.Speaker,
			"source": line.Source, "target": v.inWorld(line.Target), "text": line.Text,
		})))
	}
	speech["events"] = cradle.Encode(events)
	return cradle.Encode(speech)
}
