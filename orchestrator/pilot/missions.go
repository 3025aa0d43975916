package pilot

import (
	"context"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/missions"
	"cradle-gateway/resource"
)

// CheckParty refuses an agent's token any mission but its own.
func CheckParty(ctx context.Context, caller Caller, desk missions.Missions, mission string) error {
	return checkMember(ctx, caller, desk.HasMember, mission)
}

// ReplyToMission gives a worker's reply. An operator need not name the worker.
func (p *Pilots) ReplyToMission(ctx context.Context, caller Caller, desk missions.Missions, mission string, reply resource.MissionReply) (_ resource.Mission, err error) {
	if !caller.Operator {
		if reply.Agent, err = p.answerer(ctx, caller, reply.Agent, cradle.VerbReplyMission, desk.HasMember, mission); err != nil {
			return resource.Mission{}, err
		}
	}
	return desk.Reply(ctx, mission, reply)
}
