package reference_test

import "cradle-gateway/resource"

func (r *rig) tourRuntimes() {
	r.call(200, "GET runtimes", "")
	r.call(400, "POST agents/Ari/runtime/start", "")
	stop := r.AddRuntimeNode(r.TempDir(), `runtimes: {command: [sh, -c, "exec sleep 600"], stagger: 0s}`)
	defer stop()
	r.call(400, "POST agents/Ari/runtime/restart", "")
	r.AwaitRuntimeNodes(1)
	r.call(200, "POST agents/Ari/runtime/start", "")
	node := r.AwaitRuntime("Ari", resource.RuntimeRunning).Node
	r.call(200, "GET runtimes?limit=1", "")
	r.call(200, "GET agents/Ari/runtime", "")
	r.call(200, "POST agents/Ari/runtime/move", `{"node":"`+node+`"}`)
	r.call(200, "POST agents/Ari/runtime/restart", "")
	r.call(200, "POST agents/Ari/runtime/stop", "")
	for _, order := range []string{"start", "restart", "stop"} {
		r.call(200, "POST runtimes/"+order, `{"all":true}`)
		r.call(404, "POST runtimes/"+order, `{"agents":["Nobody"]}`)
	}
	stop()
	r.call(200, "GET agents/Ari/runtime/log", "")
	r.call(400, "GET agents/Ari/runtime/log?after=x", "")
}
