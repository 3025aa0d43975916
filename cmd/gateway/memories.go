package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func memoriesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "memories", Short: "Save, read, export and verify an agent's private memories", Args: countArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		saveMemoryCommand(),
		clientCommand("list AGENT", "Read the latest memories from Cradle, verify each, and list the drafts", 1, 1, listMemories),
		clientCommand("show AGENT REVISION|DRAFT", "Show one memory or draft", 2, 2, showMemory),
		clientCommand("drafts AGENT", "List the drafts, without calling Cradle", 1, 1, listDrafts),
		clientCommand("reflect AGENT [COMMAND_ID...]", "Draft a reflection from commands that ended, and save nothing", 1, anyNumber, draftReflection),
		clientCommand("discard AGENT DRAFT", "Delete a draft", 2, 2, discardDraft),
		exportMemoriesCommand(), verifyMemoriesCommand(), chooseMemoriesCommand(), personaCommand(),
	)
	return cmd
}

func saveMemoryCommand() *cobra.Command {
	var request resource.NewMemory
	var key string
	var wait bool
	cmd := clientCommand("save AGENT [DRAFT]", "Save a memory, or a draft that you have reviewed, and verify it", 1, 2,
		func(ctx context.Context, gateway remote, args []string) (err error) {
			var memory resource.Memory
			if len(args) == 2 {
				memory, err = gateway.SaveDraft(ctx, args[0], args[1], editOf(gateway.cmd, &request), 0)
			} else {
				key = cmp.Or(key, uuid.NewString())
				if memory, err = gateway.SaveMemory(ctx, args[0], request, key, 0); err != nil {
					err = unconfirmed(err, "idempotency-key", key)
				}
			}
			if err == nil && wait {
				memory, err = awaitEnd(ctx, gateway, "the save", memory, func(m resource.Memory) bool { return m.State != resource.MemorySaving },
					func() (resource.Memory, error) { return gateway.Memory(ctx, args[0], memory.DraftID, longPoll) })
			}
			if err != nil {
				return withNextStep(err, args[0])
			}
			return printMemory(gateway, memory, true)
		})
	cmd.Example = `  gateway memories save mira --stage choice --title "A quiet hour" --summary "I will rest before the game."
  gateway memories save mira draft-3f9a1c0b7d2e4a65 --reason "It went as I hoped."`
	flags := cmd.Flags()
	flags.StringVar((*string)(&request.Stage), "stage", "", "shared, choice or reflection")
	suggest(cmd, "stage", oneOf(cradle.Stages...))
	flags.StringVar(&request.Title, "title", "", "up to 120 characters")
	flags.StringVar(&request.Summary, "summary", "", "what to remember, in up to 1,000 characters")
	flags.StringVar(&request.Reason, "reason", "", "why, in up to 180 characters")
	flags.StringVar(&request.NextIntention, "next-intention", "", "what to take up next time, in up to 200 characters")
	flags.StringVar(&key, "idempotency-key", "", "a repeat with the same key saves nothing new (default: a new one)")
	flags.BoolVar(&wait, "wait", false, "wait for the save however long it takes (default: up to 20 seconds)")
	return cmd
}

// editOf has only the fields whose flags were given, so that one can also be emptied.
func editOf(cmd *cobra.Command, typed *resource.NewMemory) resource.MemoryEdit {
	return resource.MemoryEdit{
		Stage: ifGiven(cmd, "stage", &typed.Stage), Title: ifGiven(cmd, "title", &typed.Title), Summary: ifGiven(cmd, "summary", &typed.Summary),
		Reason: ifGiven(cmd, "reason", &typed.Reason), NextIntention: ifGiven(cmd, "next-intention", &typed.NextIntention),
	}
}

func ifGiven[T any](cmd *cobra.Command, flag string, value *T) *T {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return nil
}

// withNextStep says how to go on with a draft that was kept.
func withNextStep(err error, agent string) error {
	refusal, ok := errors.AsType[*resource.Error](err)
	if !ok || refusal.Detail == nil || refusal.Detail.Draft == "" {
		return err
	}
	first := "`gateway memories list`"
	if refusal.Code == resource.PersonaRequired {
		first = "`gateway memories persona --help`"
	}
	return fmt.Errorf("%w: see %s, then run `gateway memories save %s %s`", err, first, agent, refusal.Detail.Draft)
}

// printMemory fails for one that did not verify, and after a save for one that Cradle did not take.
func printMemory(gateway remote, memory resource.Memory, afterSave bool) error {
	switch err := gateway.print(memory, display.Memory(memory)); {
	case err != nil:
		return err
	case memory.Verification == cradle.Mismatch:
		return fmt.Errorf("revision %d is saved, but failed verification", memory.Revision)
	case afterSave && memory.State == resource.MemoryReview:
		return errors.New("it was not saved, and is kept as " + memory.DraftID)
	case afterSave && memory.State == resource.MemorySaving:
		gateway.notice("It is not saved yet. The gateway keeps it, and saves it as soon as it can.")
	}
	return nil
}

func listMemories(ctx context.Context, gateway remote, args []string) error {
	list, err := gateway.Memories(ctx, args[0])
	if err != nil {
		return err
	}
	return gateway.print(list, display.MemoryList(list))
}

func showMemory(ctx context.Context, gateway remote, args []string) error {
	memory, err := gateway.Memory(ctx, args[0], args[1], 0)
	if err != nil {
		return err
	}
	return printMemory(gateway, memory, false)
}

func listDrafts(ctx context.Context, gateway remote, args []string) error {
	drafts, err := gateway.Drafts(ctx, args[0])
	if err != nil {
		return err
	}
	return gateway.print(drafts, display.Memories(drafts.Memories, "No drafts."))
}

func draftReflection(ctx context.Context, gateway remote, args []string) error {
	memory, err := gateway.DraftReflection(ctx, args[0], resource.NewReflection{Commands: args[1:]})
	if err != nil {
		return err
	}
	defer gateway.notice("Nothing is saved. If it is right, run `gateway memories save " + args[0] + " " + memory.DraftID + "`, with flags for any changes.")
	return gateway.print(memory, display.Memory(memory))
}

func discardDraft(ctx context.Context, gateway remote, args []string) error {
	memory, err := gateway.DiscardDraft(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	return gateway.print(memory, "Discarded "+display.Safe(memory.PublicID)+".\n")
}

func chooseMemoriesCommand() *cobra.Command {
	var none bool
	cmd := clientCommand("choose AGENT [REVISION...]", "Choose up to six memories for the agent's model brain, or list those chosen", 1, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			var chosen resource.MemorySet
			revisions, err := revisionArguments(args[1:])
			switch {
			case err != nil:
			case none && len(revisions) > 0:
				err = usageError(gateway.cmd)
			case none || len(revisions) > 0:
				chosen, err = gateway.ChooseMemories(ctx, args[0], revisions...)
			default:
				chosen, err = gateway.ChosenMemories(ctx, args[0])
			}
			if err != nil {
				return err
			}
			return gateway.print(chosen, display.Memories(chosen.Memories, "Its brain is given no memories."))
		})
	cmd.Flags().BoolVar(&none, "none", false, "give the brain no memories")
	return cmd
}

func personaCommand() *cobra.Command {
	var request resource.NewPersona
	cmd := clientCommand("persona AGENT [FIELD=TEXT...]", "Show the agent's public profile, or with --publish create or replace it", 1, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			if len(args) == 1 && !request.PublicProfile {
				list, err := gateway.Memories(ctx, args[0])
				if err != nil {
					return err
				}
				return gateway.print(list.Persona, display.Persona(list.Persona))
			} else if !request.PublicProfile {
				return errors.New("nothing was sent: a persona is a profile that anyone can read; add --publish to consent to that")
			}
			request.Profile = map[string]any{}
			for i, pair := range args[1:] {
				name, text, paired := strings.Cut(pair, "=")
				if !paired || name == "" {
					return fmt.Errorf("field %d must be FIELD=TEXT; quote a text that has spaces", i+1)
				}
				request.Profile[name] = text
			}
			persona, err := gateway.PublishPersona(ctx, args[0], request)
			if err != nil {
				return err
			}
			return gateway.print(persona, display.Persona(persona))
		})
	cmd.Example = `  gateway memories persona mira name=Mira description="Likes chess and quiet rooms." --publish`
	cmd.Flags().BoolVar(&request.PublicProfile, "publish", false, "consent that anyone may read the profile at Cradle")
	cmd.Flags().IntVar(&request.ExpectedRevision, "replace", 0, "the revision of the persona to replace (default: make one only if there is none)")
	return cmd
}
