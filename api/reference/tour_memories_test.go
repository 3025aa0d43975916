package reference_test

import (
	"fmt"

	"github.com/google/uuid"
)

// tourMemories comes after tourCommands, which gives Ari something to reflect on.
func (r *rig) tourMemories() {
	const at, memory = " agents/Ari/memories", `{"stage":"shared","title":"Tea","summary":"We like tea."}`
	r.call(200, "GET"+at, "")
	draft := r.call(409, "POST"+at, memory)["error"].(object)["detail"].(object)["draft"].(string)
	r.call(200, "GET"+at+"/drafts", "")
	r.call(200, "PUT agents/Ari/persona", `{"public_profile":true,"persona":{"name":"Ari"}}`)
	r.call(409, "PUT agents/Ari/persona", `{"public_profile":true,"persona":{"name":"Ari"}}`)
	r.call(201, "POST"+at+"/"+draft+"/save", "")
	r.call(201, "POST"+at, memory)
	r.call(200, "DELETE"+at+"/"+r.call(201, "POST"+at+"/reflection", "")["public_id"].(string), "")
	r.call(409, "DELETE"+at+"/1", "")
	r.call(200, "PUT"+at+"/chosen", `{"revisions":[1]}`)
	for _, part := range []string{"", "/1", "/chosen", "/export?revision=1&revision=2", "/export?revision=1&format=text"} {
		r.call(200, "GET"+at+part, "")
	}
	id := r.call(200, "GET agents/Ari", "")["public_id"].(string)
	r.call(200, "GET /api/guildtower/records?agent_id="+id, "")
	r.call(200, "POST /api/guildtower/records", fmt.Sprintf(
		`{"action":"save","agent_id":%q,"request_id":%q,"expected_revision":2,"persona_revision":1,"title":"t","body":"b","confirmed":true}`, id, uuid.NewString()))
}
