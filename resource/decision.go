package resource

import "fmt"

// Decision is why a brain chose as it did, and what that cost.
type Decision struct {
	Brain string `json:"brain" cbor:"1,keyasint"`
	// Reason is in the brain's own words. A model's is untrusted text.
	Reason string `json:"reason" cbor:"2,keyasint,omitzero"`
	// Cost is left out if no model was called.
	Cost Cost `json:"cost,omitzero" cbor:"3,keyasint,omitzero"`
}

// Cost is what was asked of language models.
type Cost struct {
	Calls int `json:"calls" cbor:"1,keyasint"`
	// Tokens counts input and output, as the server reported them or else as estimated.
	Tokens int `json:"tokens" cbor:"2,keyasint"`
}

// Plus adds two costs.
func (c Cost) Plus(d Cost) Cost { return Cost{c.Calls + d.Calls, c.Tokens + d.Tokens} }

func (c Cost) String() string {
	if c.Calls == 1 {
		return fmt.Sprintf("1 call, %d tokens", c.Tokens)
	}
	return fmt.Sprintf("%d calls, %d tokens", c.Calls, c.Tokens)
}

// Explain words the decision, given what was chosen, such as "chose to rest".
func (d Decision) Explain(chose string) string {
	text := "The brain " + d.Brain + " " + chose
	if d.Cost.Calls > 0 {
		text += " (" + d.Cost.String() + ")"
	}
	if d.Reason == "" {
		return text + "."
	}
	return text + ": “" + d.Reason + "”"
}

// ModelCaps are the most that models may be asked for in a day.
type ModelCaps struct {
	Agent Cost `json:"agent"`
	Fleet Cost `json:"fleet"`
}

// DefaultModelCaps stand wherever the config file sets none.
var DefaultModelCaps = ModelCaps{Agent: Cost{Calls: 500, Tokens: 1_000_000}, Fleet: Cost{Calls: 5000, Tokens: 10_000_000}}
