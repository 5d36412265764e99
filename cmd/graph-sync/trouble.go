package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
)

const (
	troubleFlag = "on-trouble"
	// troubleTimeout keeps a chat service that hangs from holding up the next run.
	troubleTimeout = time.Minute
)

func onTroubleFlag() cli.Flag {
	return &cli.StringFlag{Name: troubleFlag, Usage: "unless the exit code is 0, run the shell command `COMMAND` with the result's JSON on its standard input"}
}

// reportTrouble runs the command of --on-trouble, also after an interrupt. Its failure changes no exit code.
func (t *terminal) reportTrouble(ctx context.Context, code int, failed error) {
	if t.onTrouble == "" || code == exitDone {
		return
	}
	input := struct {
		reportJSON
		Exit int `json:"exit"`
	}{t.concluded, code}
	if input.Version = 1; failed != nil {
		input.Error = failed.Error()
	}
	data, err := json.Marshal(input)
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), troubleTimeout)
		defer cancel()
		command := exec.CommandContext(ctx, "/bin/sh", "-c", t.onTrouble)
		command.Stdin, command.Stdout, command.Stderr, command.WaitDelay = bytes.NewReader(append(data, '\n')), t.stderr, t.stderr, time.Second
		command.Env = append(command.Environ(), "GRAPH_SYNC_EXIT="+strconv.Itoa(code))
		if err = command.Run(); ctx.Err() != nil {
			err = fmt.Errorf("it was stopped after %s", troubleTimeout)
		}
	}
	if err != nil {
		t.sayError(fmt.Errorf("the command of --%s failed: %w", troubleFlag, err), code)
	}
}

// takeTroubleCommand finds the command in the arguments themselves, so that a wrong flag beside it still reaches it. It also
// returns the arguments without it, for the log, because the command often holds a webhook's secret address.
func takeTroubleCommand(args []string) (command string, logged []string) {
	logged = slices.Clone(args)
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return command, logged
		case name != "-"+troubleFlag && name != "--"+troubleFlag:
		case joined:
			command, logged[i] = value, name+"=COMMAND"
		case i+1 < len(args):
			command, logged[i+1] = args[i+1], "COMMAND"
		}
	}
	return command, logged
}
