package orchestrator

import (
	"context"

	"cradle-gateway/keys"
	"cradle-gateway/resource"
)

// maxScanned bounds the search for keys. It is more than any field can hold, however it is escaped.
const maxScanned = 16 << 10

func (f *Fleet) learnKeys(ctx context.Context) error {
	fingerprints, err := f.Store.Fingerprints(ctx)
	for _, fingerprint := range fingerprints {
		f.detector.Add(keys.Fingerprint(fingerprint))
	}
	return err
}

// CheckSecrecy refuses a field whose text holds a key of the fleet. Check the text's length first.
func (f *Fleet) CheckSecrecy(field, text string) error {
	if f.detector.Finds(text) {
		return holdsKey(field)
	}
	return nil
}

func holdsKey(field string) error {
	return resource.Invalid(field, "contains an agent's Cradle key, a gateway token or another of the gateway's secrets, which must stay secret")
}

// withhold blanks the lines in which someone in the game has given a secret away, since speech is kept, announced and searched.
func (f *Fleet) withhold(lines []resource.Speech) {
	for i := range lines {
		for _, text := range []*string{&lines[i].Text, &lines[i].Speaker} {
			if f.detector.Finds(*text) {
				*text = "[withheld]"
			}
		}
	}
}
