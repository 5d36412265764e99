package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/urfave/cli/v2"

	"graphsync/internal/ask"
	"graphsync/internal/assistant"
	"graphsync/sync"
)

func (t *terminal) mcpCommand() *cli.Command {
	return &cli.Command{
		Name: "mcp", Usage: "serve an assistant over the Model Context Protocol (MCP), on standard input and output",
		Description: "The assistant's client starts this command, and closes its input to stop it. The tools only read.",
		Flags: []cli.Flag{
			switchFlag("print-config", "print the entry for a desktop client's settings, and exit"),
			&cli.StringFlag{Name: "dir", Usage: "work in `FOLDER`, since a client starts the command elsewhere", TakesFile: true},
		},
		Before: func(c *cli.Context) error {
			if dir := c.String("dir"); dir != "" {
				if err := os.Chdir(dir); err != nil {
					return usagef("--dir: %w: give the folder in which you run graph-sync refresh", err)
				}
			}
			return nil
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			if c.Bool("print-config") {
				return t.printClientConfig(engine)
			}
			asker := ask.New(engine)
			defer asker.Close()
			if err := assistant.New(asker, describeVersion()).Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
}

// clientEntry is the form in which most desktop clients name a server.
type clientEntry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// printClientConfig copies the variables that are no secret, and leaves the others empty.
func (t *terminal) printClientConfig(engine *sync.Engine) error {
	if err := engine.CheckGraph(); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	about := engine.Setup()
	entry := clientEntry{program, []string{"mcp", "--dir", about.Dir}, map[string]string{}}
	if about.ConfigFile != "" {
		entry.Args = []string{"mcp", "--config", about.ConfigFile}
	}
	for _, name := range []string{"NEO4J_URI", "NEO4J_USERNAME", "NEO4J_DATABASE", "NEO4J_CA_FILE", "JAVA_HOME", "XDG_CACHE_HOME"} {
		if value := os.Getenv(name); value != "" && name == "NEO4J_CA_FILE" {
			entry.Env[name], _ = filepath.Abs(value) // the settings have found the working folder
		} else if value != "" {
			entry.Env[name] = value
		}
	}
	for _, name := range about.Secrets {
		if os.Getenv(name) != "" {
			entry.Env[name] = ""
			t.log.Warn("fill in the value of " + name + ", which is left empty because it is a secret")
		}
	}
	encoder := json.NewEncoder(t)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string]map[string]clientEntry{"mcpServers": {"graph-sync": entry}})
}
