package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"graphsync/internal/ask"
	"graphsync/internal/render"
	"graphsync/internal/server"
	"graphsync/manifest"
	"graphsync/sync"
)

func (t *terminal) serveCommand() *cli.Command {
	return &cli.Command{
		Name: "serve", ArgsUsage: "[PATH...]",
		Usage: "serve the web pages, the API and MCP over HTTP",
		Description: "Clients need the token, which is GRAPH_SYNC_TOKEN or else is generated in the state folder. " +
			"PATH needs --watch, and means what it does for refresh.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "listen", Value: "127.0.0.1:7878", Usage: "listen on `ADDRESS`"},
			&cli.StringFlag{Name: "public-url", Usage: "also accept requests for `URL`, the address of a proxy in front of the server"},
			switchFlag("watch", "also refresh whenever a document changes"),
		},
		Action: t.action(t.serve),
	}
}

func (t *terminal) serve(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
	if c.NArg() > 0 && !c.Bool("watch") {
		return usagef("serve reads documents only with --watch: add that, or leave out %s", c.Args().First())
	}
	if err := checkServable(c, engine); err != nil {
		return err
	}
	settings, err := t.serverSettings(c, engine)
	if err != nil {
		return err
	}
	defer settings.Asker.Close()
	handler, err := server.New(settings)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.String("listen"))
	if err != nil {
		return usagef("%w: give --listen a free address, such as 127.0.0.1:7879", err)
	}
	t.announce(listener.Addr().(*net.TCPAddr), settings, engine)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ctx, listener, handler, t.log) })
	group.Go(func() error {
		if c.Bool("watch") {
			return t.watch(ctx, c, engine, sync.RefreshOptions{Paths: c.Args().Slice()})
		}
		// This starts the local server, which can take longer than a request may.
		if err := settings.Asker.Ping(ctx); errors.As(err, new(*sync.UsageError)) {
			return err
		} else if err != nil && ctx.Err() == nil {
			t.log.Warn("questions get the status 503 until the collection can be read", "cause", err)
		}
		return nil
	})
	return group.Wait()
}

// checkServable comes before the token is made, so that a command in the wrong folder leaves nothing there.
func checkServable(c *cli.Context, engine *sync.Engine) error {
	if c.Bool("watch") {
		return engine.CheckSources(c.Args().Slice())
	}
	return engine.CheckGraph()
}

func (t *terminal) serverSettings(c *cli.Context, engine *sync.Engine) (settings server.Settings, err error) {
	settings = server.Settings{Token: os.Getenv("GRAPH_SYNC_TOKEN"), Version: describeVersion(), Log: t.log}
	if t.Config != "" {
		settings.Flags = " --config " + render.ShellQuote(t.Config)
	}
	if c.IsSet("public-url") {
		if settings.PublicURL, err = server.ParsePublicURL(c.String("public-url")); err != nil {
			return settings, err
		}
	}
	from := "GRAPH_SYNC_TOKEN"
	if settings.Token == "" {
		from = manifest.TokenPath(engine.Setup().StateDir)
		if settings.Token, err = manifest.Token(engine.Setup().StateDir); err != nil {
			return settings, err
		}
	}
	const shortest = 16
	if settings.Token = strings.TrimSpace(settings.Token); len(settings.Token) < shortest {
		return settings, usagef("the token in %s could be guessed: give one of %d characters or more, or remove it to have one made", from, shortest)
	}
	settings.Asker = ask.New(engine)
	return settings, nil
}

// announce shows a generated token only on a terminal, since anything else may be a log.
func (t *terminal) announce(listening *net.TCPAddr, settings server.Settings, engine *sync.Engine) {
	address := "http://" + listening.String()
	if listening.IP.IsUnspecified() {
		address = fmt.Sprint("http://127.0.0.1:", listening.Port)
	}
	public := address
	if settings.PublicURL != nil {
		public = settings.PublicURL.String()
	}
	about := []any{"pages", public + "/", "mcp", public + "/mcp", "listening", listening.String()}
	generated := os.Getenv("GRAPH_SYNC_TOKEN") == ""
	if generated {
		about = append(about, "token_file", manifest.TokenPath(engine.Setup().StateDir))
	}
	if t.log.Info("serving", about...); generated && t.progress != nil && !t.jsonLogs {
		fmt.Fprintf(t.stderr, "  %-14s %s\n", "token", settings.Token)
	}
	if !listening.IP.IsLoopback() && settings.PublicURL == nil {
		t.log.Warn("other machines can connect, and the token and the documents travel unencrypted: put a proxy with TLS in front, and give --public-url")
	}
}
