package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"cradle-gateway/config"
	"cradle-gateway/keys"
	"cradle-gateway/store"
)

// The variables that hold the secrets. Each may also be given as NAME_FILE.
const (
	MasterKeyVariable  = "GATEWAY_MASTER_KEY"
	AdminTokenVariable = "GATEWAY_ADMIN_TOKEN"
)

// Secret is a secret's value, if it has one yet, and where it is kept.
type Secret struct {
	value  string
	Source string
}

// findSecret looks in the environment, and then in the data folder if there is one.
func findSecret(variable, dataDir, file string) (Secret, error) {
	value, set, err := config.Secret(variable)
	if set || err != nil || dataDir == "" {
		return Secret{value, variable}, err
	}
	value, _, err = config.ReadSecret(dataDir, file)
	return Secret{value, filepath.Join(dataDir, file)}, err
}

// Secrets are a node's master key and admin token.
type Secrets struct {
	dataDir       string
	Master, Admin Secret
}

// FindSecrets reads and checks the secrets that exist, and makes none.
func FindSecrets(dataDir string) (Secrets, error) {
	s := Secrets{dataDir: dataDir}
	var err error
	if s.Master, err = findSecret(MasterKeyVariable, dataDir, config.MasterKeyFile); err != nil {
		return s, err
	}
	if _, err := keys.ParseMaster(s.Master.value); s.Master.value != "" && err != nil {
		return s, fmt.Errorf("%s: %w", s.Master.Source, err)
	}
	s.Admin, err = findAdminToken(dataDir)
	return s, err
}

func findAdminToken(dataDir string) (Secret, error) {
	token, err := findSecret(AdminTokenVariable, dataDir, config.AdminTokenFile)
	if err == nil && token.value != "" && len([]rune(token.value)) < keys.MinTokenLength {
		err = fmt.Errorf("%s: an admin token needs at least %d characters", token.Source, keys.MinTokenLength)
	}
	return token, err
}

// PassingToken returns the operator's own admin token from the environment, or else a new one that is stored nowhere.
func PassingToken() (token string, isOwn bool, err error) {
	own, err := findAdminToken("")
	return cmp.Or(own.value, keys.NewToken()), own.value != "", err
}

// Unlock checks the master key against the store, and only then makes the secrets that are missing.
func (s *Secrets) Unlock(ctx context.Context, fleet *store.Store) (*keys.Master, keys.TokenHash, error) {
	master, err := s.masterKey(ctx, fleet)
	if err == nil && s.Admin.value == "" {
		s.Admin.value, err = config.CreateSecret(s.dataDir, config.AdminTokenFile, keys.NewToken())
	}
	return master, keys.HashToken(s.Admin.value), err
}

func (s *Secrets) masterKey(ctx context.Context, fleet *store.Store) (*keys.Master, error) {
	const remedy = "set " + MasterKeyVariable + " to the fleet's master key, or restore its " + config.MasterKeyFile + "; nothing was changed"
	if s.Master.value == "" {
		used, err := fleet.HasMasterKey(ctx)
		if used {
			err = fmt.Errorf("this Redis holds a fleet, but there is no master key in %s: %s", s.Master.Source, remedy)
		}
		if err == nil {
			s.Master.value, err = config.CreateSecret(s.dataDir, config.MasterKeyFile, keys.NewMasterKey())
		}
		if err != nil {
			return nil, err
		}
	}
	master, err := keys.ParseMaster(s.Master.value)
	if err == nil {
		err = fleet.Init(ctx, master.Check())
	}
	if errors.Is(err, store.ErrWrongMasterKey) {
		err = fmt.Errorf("%s: %w: %s", s.Master.Source, err, remedy)
	}
	return master, err
}
