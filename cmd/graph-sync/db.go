package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) dbCommand() *cli.Command {
	verb := func(name, usage string, do func(*sync.Engine, context.Context) (sync.Server, error)) *cli.Command {
		return &cli.Command{Name: name, Usage: usage, Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			server, err := do(engine, ctx)
			return show(t, server, err, t.renderServer)
		})}
	}
	return &cli.Command{
		Name: "db", Usage: "start, stop or look at the local Neo4j",
		Subcommands: []*cli.Command{
			verb("start", "start the local server, which stays up", (*sync.Engine).StartServer),
			verb("stop", "stop the local server; its data stays", (*sync.Engine).StopServer),
			verb("status", "say whether the local server runs, and how to connect", func(e *sync.Engine, _ context.Context) (sync.Server, error) {
				return e.ServerStatus()
			}),
		},
	}
}

func (t *terminal) renderServer(s sync.Server) {
	switch {
	case t.Quiet:
	case !s.Running:
		t.Say("the local Neo4j is stopped")
	default:
		t.Say("the local Neo4j is running (process %d)", s.PID)
		t.Say("  uri       %s", s.URI)
		t.Say("  username  %s", s.Username)
		t.Say("  password  in %s", s.PasswordFile)
		t.Say("  log       %s", s.LogFile)
	}
}
