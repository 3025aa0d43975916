package reference_test

func (r *rig) tourMissions() {
	const message = `{"client":"Ari","worker":"Bo","kind":"message","title":"A book","body":"Where is it?"`
	r.call(400, "POST missions", message+`,"quantity":1}`)
	r.SetBrain("external", "Bo")
	mission := r.begin("missions", message+`}`)
	r.call(200, "POST "+mission+"/reply", `{"text":"Upstairs."}`)
	r.call(409, "POST "+mission+"/reply", `{"text":"Downstairs."}`)
	r.SetBrain("bot", "Bo")
	r.call(200, "DELETE "+mission, "")
	r.call(200, "GET "+mission+"?wait=2m", "")
	r.call(200, "POST "+r.begin("missions", message+`}`)+"/cancel", "")
	for _, path := range []string{mission + "/inspector", "missions?agent=Bo", "boards"} {
		r.call(200, "GET "+path, "")
	}
}
