package store

import (
	"context"
	"errors"

	"cradle-gateway/cradle"
)

// ErrTooManyTokens means that an agent has as many tokens as it may.
var ErrTooManyTokens = errors.New("the agent has too many tokens")

// Token is an agent token as stored. The token itself never is.
type Token struct {
	Agent, PublicID, Hash string
	Record                []byte
}

// AddToken stores a token, if its agent has fewer than so many.
func (s *Store) AddToken(ctx context.Context, t Token, most int) error {
	r, err := s.run(ctx, addTokenScript, []string{agentKey(t.Agent), agentTokensKey(t.Agent), tokensKey}, t.PublicID, t.Hash, t.Record, most)
	if err == nil && r.status == "full" {
		return ErrTooManyTokens
	}
	return err
}

// Token reads the record of the token with the given hash.
func (s *Store) Token(ctx context.Context, hash string) (string, error) {
	return found(s.shared.HGet(ctx, tokensKey, hash))
}

// Tokens reads the records of an agent's tokens, in no order.
func (s *Store) Tokens(ctx context.Context, agent string) (records []string, err error) {
	hashes, err := s.shared.HVals(ctx, agentTokensKey(agent)).Result()
	if err != nil || len(hashes) == 0 {
		return nil, unavailable(err)
	}
	values, err := s.shared.HMGet(ctx, tokensKey, hashes...).Result()
	for r := (&reply{values: values}); r.more(); {
		if record := r.text(); record != "" { // it may have been revoked meanwhile
			records = append(records, record)
		}
	}
	return records, unavailable(err)
}

// RevokeToken deletes one of an agent's tokens, and returns its record.
func (s *Store) RevokeToken(ctx context.Context, agent, publicID string) (string, error) {
	r, err := s.run(ctx, revokeTokenScript, []string{agentTokensKey(agent), tokensKey, eventsKey}, publicID)
	if err != nil {
		return "", err
	}
	return r.text(), nil
}

// Bookmark reads how far a reader has got, such as the holder of a token in the events, or gives ErrNotFound.
func (s *Store) Bookmark(ctx context.Context, reader string) (string, error) {
	return found(s.shared.Get(ctx, bookmarkKey(reader)))
}

// SetBookmark remembers that for a day.
func (s *Store) SetBookmark(ctx context.Context, reader, position string) error {
	return unavailable(s.shared.Set(ctx, bookmarkKey(reader), position, cradle.Memory).Err())
}
