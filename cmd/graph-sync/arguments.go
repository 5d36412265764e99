package main

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/internal/upstream/git"
)

// orderArguments puts the command first, then all flags, then the arguments. The
// library would take a flag after an argument for another argument, and so run
// "refresh DIR --dry-run" for real.
func (t *terminal) orderArguments(app *cli.App, args []string) ([]string, error) {
	var path, flags, arguments []string
	commands, known := app.Commands, app.Flags
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			arguments, i = append(arguments, args[i+1:]...), len(args)
		case strings.HasPrefix(arg, "-") && arg != "-":
			flags = append(flags, arg)
			t.json = t.json || strings.TrimLeft(arg, "-") == "json"
			if takesValue(app, known, strings.TrimLeft(arg, "-")) {
				if i++; i == len(args) {
					return nil, usagef("%s needs a value", arg)
				}
				flags = append(flags, args[i])
			}
		case arg == "help" && len(path) == 0:
			flags = append(flags, "--help")
		case len(commands) == 0:
			arguments = append(arguments, arg)
		default:
			at := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.Name == arg })
			if at < 0 {
				t.json = slices.Contains(args, "--json")
				return nil, usagef("there is no command %q; %s", strings.Join(append(path, arg), " "),
					didYouMean(arg, commandNames(commands), "see graph-sync --help"))
			}
			path, known, commands = append(path, arg), commands[at].Flags, commands[at].Subcommands
		}
	}
	switch {
	case slices.Contains(flags, "--version") || slices.Contains(flags, "-v"):
		return []string{args[0], "--version"}, nil
	case slices.Contains(flags, "--help") || slices.Contains(flags, "-h"):
		return slices.Concat(args[:1], path, []string{"--help"}), nil
	case len(commands) > 0:
		return nil, usagef("give a command: %s; see graph-sync --help", strings.Join(commandNames(commands), ", "))
	}
	// A command that reads no source has no use for a token, and its errors repeat its arguments.
	if !slices.Contains([]string{"refresh", "try", "backfill", "serve"}, path[0]) {
		for i, argument := range arguments {
			arguments[i] = git.WithoutCredentials(argument)
		}
	}
	return slices.Concat(args[:1], path, flags, []string{"--"}, arguments), nil
}

func commandNames(commands []*cli.Command) []string {
	var names []string
	for _, c := range commands {
		if !c.Hidden {
			names = append(names, c.Name)
		}
	}
	return names
}

// didYouMean offers a name only if it is close. The library offers its best however far that is.
func didYouMean(typed string, names []string, otherwise string) string {
	const slips = 2
	distance := func(name string) int { return levenshtein.ComputeDistance(typed, name) }
	if best := slices.MinFunc(append(names, otherwise), func(a, b string) int { return distance(a) - distance(b) }); distance(best) <= slips {
		return "did you mean " + best + "?"
	}
	return otherwise
}

// takesValue looks among a command's flags, or before the command is known among all.
func takesValue(app *cli.App, known []cli.Flag, name string) bool {
	lists := [][]cli.Flag{known}
	for _, command := range app.Commands {
		lists = append(lists, command.Flags)
	}
	for _, flag := range slices.Concat(lists...) {
		if slices.Contains(flag.Names(), name) {
			_, isSwitch := flag.(*cli.BoolFlag)
			return !isSwitch
		}
	}
	return false
}

// commandLine is the command as it could be typed again, without the credentials of a repository's address.
func commandLine(args []string) string {
	words := []string{"graph-sync"}
	for _, arg := range args[1:] {
		words = append(words, render.ShellQuote(git.WithoutCredentials(arg)))
	}
	return strings.Join(words, " ")
}

// commandWith is this command again, with more flags.
func (t *terminal) commandWith(flags ...string) string {
	end := slices.Index(t.ordered, "--")
	arguments := t.ordered[end:]
	if !slices.ContainsFunc(arguments[1:], func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		arguments = arguments[1:]
	}
	return commandLine(slices.Concat(t.ordered[:end], flags, arguments))
}

// refuseEmpty keeps an unset variable in a script from standing for a flag's
// default, which could be another graph or a wider deletion.
func refuseEmpty(c *cli.Context) error {
	for _, flag := range c.Command.Flags {
		if text, ok := flag.(*cli.StringFlag); ok && c.IsSet(text.Name) && c.String(text.Name) == "" {
			return usagef("--%s is empty: give it a value, or leave it out", text.Name)
		}
	}
	if slices.Contains(c.Args().Slice(), "") {
		return usagef("an argument is empty: give it a value, or leave it out")
	}
	return nil
}

// expectArguments refuses any number of arguments but those given.
func expectArguments(c *cli.Context, counts ...int) error {
	if slices.Contains(counts, c.NArg()) {
		return nil
	}
	return usagef("usage: %s", strings.TrimSpace(c.Command.HelpName+" "+c.Command.ArgsUsage))
}
