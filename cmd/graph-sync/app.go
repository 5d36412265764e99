package main

import (
	"context"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

// execute runs one command line and returns its exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	onTrouble, logged := takeTroubleCommand(args)
	t := &terminal{stdout: stdout, stderr: stderr, command: commandLine(logged)}
	app := newApp(t)
	ordered, err := t.orderArguments(app, args)
	if err == nil {
		// Any other command may be given a stranger's words, such as a query, which must never be run.
		if t.ordered = ordered; ordered[1] == "refresh" || ordered[1] == "gc" {
			t.onTrouble = onTrouble
		}
		err = app.RunContext(ctx, ordered)
	}
	return t.exit(ctx, err)
}

func newApp(t *terminal) *cli.App {
	app := &cli.App{
		Name:      "graph-sync",
		Usage:     "keep a Neo4j knowledge graph in step with a changing set of documents",
		UsageText: "graph-sync COMMAND [flags] [arguments]\n\nStart with:  graph-sync refresh DIR",
		Version:   describeVersion(),
		Commands: []*cli.Command{
			t.refreshCommand(), t.tryCommand(), t.statusCommand(), t.searchCommand(), t.showCommand(), t.whyCommand(),
			t.changesCommand(), t.schemaCommand(), t.evalCommand(), t.logCommand(), t.serveCommand(), t.mcpCommand(), t.workerCommand(),
			t.deleteCommand(), t.restoreCommand(), t.resolveCommand(), t.verifyCommand(),
			t.backfillCommand(), t.dedupCommand(), t.exportCommand(), t.reportCommand(),
			t.gcCommand(), t.dropCommand(), t.initCommand(), t.dbCommand(), t.completionCommand(), t.manCommand(),
		},
		Flags:  commonFlags(),
		Writer: t.stdout, ErrWriter: t.stderr,
		DisableSliceFlagSeparator: true,
		// Exit codes are decided in one place, not by the library.
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   usageFault,
	}
	for _, command := range app.Commands {
		for _, each := range append([]*cli.Command{command}, command.Subcommands...) {
			each.OnUsageError, each.HideHelpCommand = usageFault, true
			if len(each.Subcommands) == 0 && !each.Hidden {
				each.Flags = append(each.Flags, commonFlags()...)
			}
		}
	}
	return app
}

func commonFlags() []cli.Flag {
	const common = "Every command:"
	return []cli.Flag{
		&cli.StringFlag{Name: "config", Usage: "read the settings from `FILE`, not graph-sync.yaml", Category: common, TakesFile: true},
		&cli.BoolFlag{Name: "json", Usage: "print the result as JSON", Category: common, DisableDefaultText: true},
		&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print only errors, new problems, holds and large losses; previews and answers still print", Category: common, DisableDefaultText: true},
		&cli.StringFlag{Name: "timeout", Usage: "stop after `DURATION`, such as 90m, and keep finished work", Category: common},
		&cli.BoolFlag{Name: "switch-server", Usage: "allow a different server, database or collection from the one that the state folder remembers", Category: common, DisableDefaultText: true},
		&cli.StringFlag{Name: "log-level", Value: "info", Usage: "log from `LEVEL` up: debug, info, warn or error", Category: common},
		&cli.StringFlag{Name: "log-format", Value: "text", Usage: "write logs in `FORMAT`: text or json", Category: common},
	}
}

func switchFlag(name, usage string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func usageFault(c *cli.Context, err error, _ bool) error {
	unknown, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !ok {
		return usagef("%s; see %s --help", strings.Replace(err.Error(), "flag -", "flag --", 1), c.Command.HelpName)
	}
	var names []string
	for _, flag := range c.Command.Flags {
		names = append(names, "--"+flag.Names()[0])
	}
	return usagef("%s has no flag --%s; %s", c.Command.Name, unknown, didYouMean("--"+unknown, names, "see "+c.Command.HelpName+" --help"))
}
