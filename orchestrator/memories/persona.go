package memories

import (
	"cmp"
	"context"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// maxPersona is the gateway's own bound on a profile, in bytes of JSON: the manual states none.
const maxPersona = 16 << 10

// Publish creates or replaces an agent's public profile. It is sent once, and never later than this call lasts.
func (m Memories) Publish(ctx context.Context, ref string, request resource.NewPersona) (resource.Persona, error) {
	agent, err := m.fleet.Find(ctx, ref)
	if err != nil {
		return resource.Persona{}, err
	}
	body := cradle.PersonaBody(request.Profile, request.ExpectedRevision)
	if err := cmp.Or(m.checkPersona(request, body), m.checkReachable(ctx, agent.ID)); err != nil {
		return resource.Persona{}, err
	}
	asked, err := m.change(ctx, agent.ID, func(d *desk) error {
		if d.Persona != nil && d.Persona.Until >= d.now {
			return resource.Errorf(resource.RateLimited, "another persona is being published for this agent")
		}
		d.Persona = &personaOrder{Body: body, AskedAt: d.now, Until: d.now.Add(Patience / 2)}
		return nil
	})
	if err != nil {
		return resource.Persona{}, err
	}
	sent, err := m.awaitSlip(ctx, asked, personaSlip, Patience/2+m.fleet.Cradle.Timeout())
	if err != nil {
		return resource.Persona{}, err
	}
	return m.published(ctx, agent.ID, request, sent.Failure)
}

func (m Memories) checkPersona(request resource.NewPersona, body []byte) error {
	switch {
	case !request.PublicProfile:
		return resource.Invalid("public_profile", "must be true: a persona is a profile that anyone can read, and is published only with your consent")
	case len(request.Profile) == 0:
		return resource.Invalid("persona", "needs at least one field, such as name")
	case len(body) > maxPersona:
		return resource.Invalid("persona", "has %d bytes; the most is %d", len(body), maxPersona)
	case request.ExpectedRevision < 0:
		return resource.Invalid("expected_revision", "must not be negative")
	}
	return m.fleet.CheckSecrecy("persona", string(body))
}

// published reads the persona back, which also settles a reply that was lost.
func (m Memories) published(ctx context.Context, agent string, request resource.NewPersona, failure *cradle.Failure) (resource.Persona, error) {
	if failure != nil && failure.Kind == cradle.Refused && !failure.Conflict() {
		return resource.Persona{}, resource.Invalid("persona", "was refused by Cradle: %s", failure)
	} else if failure != nil && failure.Kind != cradle.Uncertain && !failure.Conflict() {
		return resource.Persona{}, cradleError("the persona was not published", failure)
	}
	result, err := m.fetch(ctx, agent, 0)
	persona := personaOf(cradle.ParseShelf(result.Reply, agent))
	switch {
	case failure == nil && err != nil:
		return resource.Persona{Revision: request.ExpectedRevision + 1}, nil
	case failure == nil:
		return persona, nil
	case failure.Conflict() && err == nil:
		return persona, resource.Errorf(resource.RevisionConflict,
			"nothing was published: the persona is at revision %d, not %d; name that revision to replace it", persona.Revision, request.ExpectedRevision)
	case failure.Conflict():
		return persona, resource.Errorf(resource.RevisionConflict, "nothing was published: the persona is not at revision %d", request.ExpectedRevision)
	case err == nil && persona.Revision == request.ExpectedRevision+1:
		return persona, nil
	default:
		return persona, cradleError("the persona may not have been published; to repeat the request is safe", failure)
	}
}
