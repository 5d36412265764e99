package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// The scripts are made from the commands and hold their words. The library's
// own ask the program at each key, with a flag that "--" would turn into a real run.

const bashCompletion = `_graph_sync() {
	local word=${COMP_WORDS[COMP_CWORD]} words
	case ${COMP_WORDS[1]} in
%s	esac
	[ "$COMP_CWORD" -gt 1 ] || words='%s'
	COMPREPLY=()
	if [ "$COMP_CWORD" -eq 1 ] || [ "${word:0:1}" = - ] || [ "${COMP_WORDS[1]}" = db ]; then
		COMPREPLY=($(compgen -W "$words" -- "$word"))
	fi
}
complete -o default -F _graph_sync graph-sync
`

const zshCompletion = `#compdef graph-sync
local -a options
case $words[2] in
%sesac
if (( CURRENT == 2 )); then
	compadd -- %s
elif [[ $PREFIX == -* || $words[2] == db ]]; then
	compadd -- ${=options}
else
	_files
fi
`

func (t *terminal) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", ArgsUsage: "bash|zsh|fish", Usage: "print a shell's completion script", Hidden: true,
		Action: func(c *cli.Context) (err error) {
			var script string
			switch c.Args().First() {
			case "bash":
				script = completionScript(c.App, bashCompletion, "\t%s) words='%s' ;;\n")
			case "zsh":
				script = completionScript(c.App, zshCompletion, "%s) options=(%s) ;;\n")
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				return usagef("give a shell: bash, zsh or fish")
			}
			fmt.Fprint(t, script)
			return err
		},
	}
}

func completionScript(app *cli.App, script, branch string) string {
	var branches strings.Builder
	var names []string
	for _, command := range app.VisibleCommands() {
		var words []string
		for _, sub := range command.Subcommands {
			words = append(words, sub.Name)
		}
		for _, flag := range command.Flags {
			words = append(words, "--"+flag.Names()[0])
		}
		fmt.Fprintf(&branches, branch, command.Name, strings.Join(words, " "))
		names = append(names, command.Name)
	}
	return fmt.Sprintf(script, branches.String(), strings.Join(names, " "))
}

func (t *terminal) manCommand() *cli.Command {
	return &cli.Command{
		Name: "man", Usage: "print the manual page", Hidden: true,
		Action: func(c *cli.Context) error {
			page, err := c.App.ToManWithSection(1)
			fmt.Fprint(t, page)
			return err
		},
	}
}
