package api

import (
	"encoding/json"
	"net/http"

	"github.com/gin-gonic/gin"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/pilot"
)

func (s Services) cradleOperations() []operation {
	return group("Cradle's own protocol", "",
		operation{"GET " + cradle.PathAgent, anyone, "Give Cradle's capability document, as last read",
			replies(http.StatusOK, func(call, struct{}) (json.RawMessage, error) { return s.Fleet.Capabilities().Document, nil })},
		operation{"POST " + cradle.PathAgent, agentTokens, "Observe, act, ask for results or release, as Cradle's manual describes",
			writes(func(c call, in bodyOnly[pilot.Request], g *gin.Context) error {
				answer, err := s.Pilots.Serve(c, c.caller, in.Body)
				if err == nil {
					reply(g, http.StatusOK, answer)
				}
				return err
			}, jsonOutput[pilot.Observed](http.StatusOK), jsonOutput[pilot.Results](http.StatusOK), jsonOutput[pilot.Released](http.StatusOK))},
		operation{"POST " + cradle.PathMe, agentTokens, "Say whose token this is, as Cradle answered when the key was checked",
			replies(http.StatusOK, func(c call, _ struct{}) (json.RawMessage, error) { return s.Fleet.Identity(c, c.caller.Agent) })},
	)
}
