package store

import (
	"context"
	"time"
)

// SignIn remembers the hash of a browser's cookie for so long.
func (s *Store) SignIn(ctx context.Context, hash string, length time.Duration) error {
	return unavailable(s.shared.Set(ctx, signInKey(hash), 1, length).Err())
}

// SignedIn reports whether the hash is remembered.
func (s *Store) SignedIn(ctx context.Context, hash string) (bool, error) {
	count, err := s.shared.Exists(ctx, signInKey(hash)).Result()
	return count == 1, unavailable(err)
}

// SignOut forgets the hash.
func (s *Store) SignOut(ctx context.Context, hash string) error {
	return unavailable(s.shared.Del(ctx, signInKey(hash)).Err())
}
