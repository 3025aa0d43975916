package orchestrator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/keys"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// AddAgent checks a key with Cradle, and stores it sealed under the ID that it belongs to.
func (f *Fleet) AddAgent(ctx context.Context, request resource.NewAgent) (resource.Agent, error) {
	key, err := parseKey(request.Key)
	if err != nil {
		return resource.Agent{}, err
	}
	profile := Profile{Name: request.Name, Tags: request.Tags, Brain: cmp.Or(request.Brain, resource.BrainExternal), Policy: request.Policy, CreatedAt: f.Now()}
	encoded, err := f.checkProfile(&profile, f.Master.Fingerprint(key))
	if err != nil {
		return resource.Agent{}, err
	}
	nameTaken := resource.Errorf(resource.AlreadyExists, "an agent is already named %q", profile.Name)
	if _, err := f.Store.IDByName(ctx, resource.FoldName(profile.Name)); !errors.Is(err, store.ErrNotFound) {
		return resource.Agent{}, cmp.Or(err, error(nameTaken))
	}
	id, sealed, err := f.checkKey(ctx, key, "")
	if err != nil {
		return resource.Agent{}, err
	}
	stored, err := f.Store.AddAgent(ctx, id, resource.FoldName(profile.Name), encoded, sealed)
	switch {
	case errors.Is(err, store.ErrNameTaken):
		err = nameTaken
	case errors.Is(err, store.ErrIDTaken):
		err = f.alreadyAdded(ctx, id)
	}
	return f.show(stored, err)
}

// ChangeAgent changes an agent's tags, brain, policy or key.
func (f *Fleet) ChangeAgent(ctx context.Context, ref string, change resource.AgentChange) (resource.Agent, error) {
	var sealed store.SealedKey
	for {
		agent, err := f.Find(ctx, ref)
		if err != nil {
			return resource.Agent{}, err
		}
		if change.Tags != nil {
			agent.Profile.Tags = *change.Tags
		}
		if change.Brain != nil {
			agent.Profile.Brain = *change.Brain
		}
		if change.Policy != nil {
			agent.Profile.Policy = *change.Policy
		}
		var key keys.Key
		var fingerprint keys.Fingerprint
		if change.Key != nil {
			if key, err = parseKey(*change.Key); err != nil {
				return resource.Agent{}, err
			}
			fingerprint = f.Master.Fingerprint(key)
		}
		encoded, err := f.checkProfile(&agent.Profile, fingerprint)
		if err == nil && change.Key != nil && sealed.Sealed == nil {
			sealed, err = f.checkReplacement(ctx, &agent, key)
		}
		if err != nil {
			return resource.Agent{}, err
		}
		if stored, err := f.Store.ChangeAgent(ctx, agent.Agent, encoded, sealed); !errors.Is(err, store.ErrStale) {
			return f.show(stored, err)
		}
	}
}

func parseKey(text string) (keys.Key, error) {
	key, err := keys.ParseKey(text)
	if err != nil {
		return key, resource.Invalid("key", "%s", err)
	}
	return key, nil
}

// checkReplacement returns the zero value for the key that is in place and working: checking it would only spend a request.
func (f *Fleet) checkReplacement(ctx context.Context, agent *Agent, key keys.Key) (store.SealedKey, error) {
	if string(f.Master.Fingerprint(key)) == string(agent.Key.Fingerprint) && agent.Status(f.Now()) != resource.KeyRejected {
		return store.SealedKey{}, nil
	}
	id, sealed, err := f.checkKey(ctx, key, agent.ID)
	if err == nil && id != agent.ID {
		err = resource.Invalid("key", "belongs to the Cradle ID %s, not to %s", id, agent.Name)
	}
	return sealed, err
}

// checkKey asks Cradle whose key this is. One that an agent other than the
// expected one already has is refused first, so as not to spend that agent's requests.
func (f *Fleet) checkKey(ctx context.Context, key keys.Key, expectedID string) (string, store.SealedKey, error) {
	fingerprint := f.Master.Fingerprint(key)
	holder, err := f.Store.IDByFingerprint(ctx, fingerprint)
	switch {
	case err == nil && holder != expectedID:
		return "", store.SealedKey{}, f.alreadyAdded(ctx, holder)
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return "", store.SealedKey{}, err
	}
	identity, failure := f.Cradle.Me(ctx, key)
	if failure != nil {
		return "", store.SealedKey{}, keyCheckError(failure)
	}
	f.detector.Add(fingerprint)
	return identity.ID, store.SealedKey{Sealed: f.Master.Seal(identity.ID, key), Fingerprint: fingerprint, CheckedAt: f.Now()}, nil
}

func keyCheckError(failure *cradle.Failure) error {
	if failure.Kind == cradle.BadKey || failure.Kind == cradle.Refused && failure.Status == http.StatusForbidden {
		return resource.Errorf(resource.KeyNotAccepted, "Cradle does not accept this key: %s", failure)
	}
	err := resource.Errorf(resource.CradleUnavailable, "Cradle could not check the key, and nothing was stored: %s", failure)
	if failure.Kind == cradle.Throttled {
		err.Code = resource.RateLimited
	}
	err.RetryAfter = cmp.Or(failure.RetryAfter, 5*time.Second)
	return err
}

func (f *Fleet) alreadyAdded(ctx context.Context, id string) error {
	agent, err := f.Find(ctx, id)
	return cmp.Or(err, error(resource.Errorf(resource.AlreadyExists, "this key's Cradle ID is already in the fleet as %q", agent.Name)))
}

// Agent shows one agent.
func (f *Fleet) Agent(ctx context.Context, ref string) (resource.Agent, error) {
	agent, err := f.Find(ctx, ref)
	if err != nil {
		return resource.Agent{}, err
	}
	return agent.resource(f.Now()), nil
}

// Agents shows a page of the fleet.
func (f *Fleet) Agents(ctx context.Context, page resource.Page) (resource.AgentList, error) {
	after, err := page.After()
	if err != nil {
		return resource.AgentList{}, err
	}
	stored, err := f.Store.Agents(ctx, after, page.Size())
	list := resource.AgentList{Agents: make([]resource.Agent, len(stored.Agents)), Total: stored.Total, NextCursor: resource.CursorAfter(stored.Last)}
	for i := 0; i < len(stored.Agents) && err == nil; i++ {
		list.Agents[i], err = f.show(stored.Agents[i], nil)
	}
	return list, err
}

// Observation shows the last that was seen through an agent. It never calls Cradle.
func (f *Fleet) Observation(ctx context.Context, ref string) (resource.Observation, error) {
	known, err := f.resolve(ctx, ref)
	if err != nil {
		return resource.Observation{}, err
	}
	agents, err := f.Observed(ctx, known.id)
	if err != nil || len(agents[0].Observation) == 0 {
		return resource.Observation{}, err
	}
	return resource.Observation{Observation: agents[0].Observation, ObservedAt: agents[0].State.Sight.At.OrNil()}, nil
}

// Speech shows what an agent lately said and heard.
func (f *Fleet) Speech(ctx context.Context, ref string) (resource.SpeechList, error) {
	known, err := f.resolve(ctx, ref)
	if err != nil {
		return resource.SpeechList{}, err
	}
	lines, err := f.Store.Speech(ctx, known.id)
	list := resource.SpeechList{Speech: make([]resource.Speech, len(lines))}
	for i := 0; i < len(lines) && err == nil; i++ {
		err = json.Unmarshal([]byte(lines[i]), &list.Speech[i])
	}
	return list, err
}
