package web

import (
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"cradle-gateway/api"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

func (d *Dashboard) sendCommand(c *gin.Context, form url.Values) (outcome, error) {
	submission, err := submissionOf(form)
	if err != nil {
		return outcome{}, err
	}
	submission.AcrossWorlds = true
	receipt, err := d.services.Fleet.Submit(c.Request.Context(), api.Param(c, "agent"), submission)
	if err != nil {
		return outcome{}, inCommandForm(err)
	}
	sent := receipt.Commands[0]
	if sent.Advice != nil {
		return outcome{Notice: "Queued " + sent.Verb + ", against advice: " + sent.Advice.Reason + ".", Advised: true}, nil
	}
	return outcome{Notice: "Queued " + sent.Verb + "."}, nil
}

func (d *Dashboard) cancelCommand(c *gin.Context, form url.Values) (outcome, error) {
	_, err := d.services.Fleet.CancelCommand(c.Request.Context(), api.Param(c, "agent"), form.Get("command"))
	return outcome{Notice: "The command is cancelled."}, err
}

// submissionOf reads the command form. A verb outside the table has its arguments as JSON.
// The form's script gives the command an ID, so that sending it again after a lost reply does no harm.
func submissionOf(form url.Values) (resource.Submission, error) {
	args := map[string]any{}
	if typed := strings.TrimSpace(form.Get("args")); typed != "" && (json.Unmarshal([]byte(typed), &args) != nil || args == nil) {
		return resource.Submission{}, resource.Invalid("args", "must be a JSON object")
	}
	for _, argument := range cradle.ArgumentsOf(form.Get("verb")) {
		if typed := form.Get("args." + argument.Name); typed != "" {
			args[argument.Name] = argument.Read(typed)
		}
	}
	fields := map[string]any{"verb": form.Get("verb"), "args": args, "interrupt": form.Has("interrupt")}
	if id := form.Get("id"); id != "" {
		fields["id"] = id
	}
	command, err := json.Marshal(fields)
	return resource.Submission{Commands: []json.RawMessage{command}}, err
}

// inCommandForm names a refused field as the form does, which has only the one command.
func inCommandForm(err error) error {
	told, ok := errors.AsType[*resource.Error](err)
	if !ok || told.Detail == nil {
		return err
	}
	rule := strings.TrimPrefix(told.Message, told.Detail.Field+" ")
	if field, within := strings.CutPrefix(told.Detail.Field, "commands[0]."); within {
		return resource.Invalid(field, "%s", rule)
	} else if told.Detail.Field == "commands[0]" {
		return resource.Errorf(told.Code, "the command %s", rule)
	}
	return err
}
