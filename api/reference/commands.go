package reference

import "cradle-gateway/cradle"

const commandOptions = "CommandOptions"

// AddCommands names the schema NewCommand, which has one form for each row of the verb table.
func (s *Schemas) AddCommands(reservedPrefix string) {
	id, longestNote := cradle.CommandForm()
	s.Named[commandOptions] = &Schema{
		Type: "object", Description: commandOptions + " are what a command of any verb may have.",
		PropertyOrder: []string{"id", "interrupt", "note"},
		Properties: map[string]*Schema{
			"id": {Type: "string", Pattern: id, Description: "Your own ID makes a retry harmless: with the same content it is the same command, " +
				"until 24 hours after its end. It may not begin with `" + reservedPrefix + "`."},
			"interrupt": {Type: "boolean", Description: "Cancels the running command, and all that came before this one."},
			"note":      {Type: "string", MaxLength: &longestNote, Description: "A remark that goes to Cradle with the command."},
		},
	}
	union := &Schema{Description: "NewCommand is one order for a character. Its `verb` decides its `args`. Lengths count UTF-16 units, as the game does. " +
		"A verb that is not listed here passes only if the agent's world advertises it."}
	mapping := map[string]string{}
	for _, verb := range cradle.Verbs() {
		name := capitalised(verb) + "Command"
		s.Named[name], mapping[verb] = commandOf(verb), Ref(name).Ref
		union.OneOf = append(union.OneOf, Ref(name))
	}
	union.Extra = map[string]any{"discriminator": map[string]any{"propertyName": "verb", "mapping": mapping}}
	s.Named["NewCommand"] = union
}

func commandOf(verb string) *Schema {
	note, open := cradle.VerbForm(verb)
	args := &Schema{Type: "object", Description: note, Properties: map[string]*Schema{}, AdditionalProperties: nothing()}
	if open {
		args.AdditionalProperties = &Schema{}
	}
	for _, arg := range cradle.ArgumentsOf(verb) {
		args.Properties[arg.Name], args.PropertyOrder = argumentOf(arg), append(args.PropertyOrder, arg.Name)
		if arg.Required {
			args.Required = append(args.Required, arg.Name)
		}
	}
	own := &Schema{
		Type: "object", Required: []string{"verb"}, PropertyOrder: []string{"verb", "args"},
		Properties: map[string]*Schema{"verb": {Type: "string", Enum: []any{verb}}, "args": args},
	}
	if args.Required != nil {
		own.Required = append(own.Required, "args")
	}
	return &Schema{AllOf: []*Schema{Ref(commandOptions), own}}
}

func argumentOf(arg cradle.Argument) *Schema {
	shape := arg.Shape()
	bounded := func(typ string) *Schema { return Bound(&Schema{Type: typ}, &shape.Low, &shape.High) }
	switch shape.Kind {
	case cradle.TextArg:
		return bounded("string")
	case cradle.NumberArg:
		return bounded("number")
	case cradle.WholeArg:
		return bounded("integer")
	case cradle.ChoiceArg:
		return &Schema{Type: "string", Enum: Choices(arg.Choices())}
	case cradle.FlagArg:
		return &Schema{Type: "boolean"}
	case cradle.CardsArg:
		return &Schema{Type: "array", Items: bounded("integer"), UniqueItems: true, Description: "Positions in the hand, in ascending order."}
	default:
		return &Schema{AnyOf: []*Schema{{Type: "string"}, {Type: "integer"}}, Description: "An ID, as the observation gives it."}
	}
}
