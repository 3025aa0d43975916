package pilot

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
	"cradle-gateway/store"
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

// served is what an agent's program has been shown of the relayed lines.
type served struct {
	Stream cradle.ID
	// UpTo is the last line shown under that stream, and Earlier the last under those before it.
	UpTo, Earlier int64
}

// relayed gives the lines that the gateway carried in the last two minutes.
func (v *View) relayed() (lines []relayedLine) {
	counts := map[clock.Time]int64{}
	for _, line := range v.Lines {
		if at := clock.At(line.At); line.Source == resource.SourceRelay && v.Now.Sub(at) <= cradle.Lease {
			lines = append(lines, relayedLine{line, int64(at)*idsPerMillisecond + counts[at]})
			counts[at]++
		}
	}
	return lines[max(len(lines)-maxRelayed, 0):]
}

// toServe picks the relayed lines for a reply to observe. A program knows a line by its
// stream and its ID, so each is shown under only one stream, however a reload falls.
func (p *Pilots) toServe(ctx context.Context, v *View) ([]relayedLine, error) {
	lines := v.relayed()
	if len(lines) == 0 || v.Sight == nil && !v.Unseeing(v.Now) {
		return nil, nil
	}
	var before served
	key := "relayed:" + v.ID
	if stored, err := p.Fleet.Store.Bookmark(ctx, key); err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	} else if err == nil {
		_ = json.Unmarshal([]byte(stored), &before) // it was written below
	}
	now := served{Stream: resource.SourceRelay, UpTo: before.UpTo, Earlier: before.Earlier}
	if v.Sight != nil {
		now.Stream = v.Sight.Speech.Stream
	}
	if now.Stream != before.Stream {
		now.Earlier = before.UpTo
	}
	lines = slices.DeleteFunc(lines, func(line relayedLine) bool { return line.id <= now.Earlier })
	for _, line := range lines {
		now.UpTo = max(now.UpTo, line.id)
	}
	if now == before {
		return lines, nil
	}
	return lines, p.Fleet.Store.SetBookmark(ctx, key, string(cradle.Encode(now)))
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
