package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"graphsync/internal/config"
)

// written is the result of a command that writes a file.
type written struct {
	Version int    `json:"version"`
	File    string `json:"file"`
}

func (t *terminal) initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", ArgsUsage: "[DIR]", Usage: "write a first graph-sync.yaml for the documents in DIR, or in ./docs",
		Action: func(c *cli.Context) error {
			if err := cmp.Or(t.configure(c), expectArguments(c, 0, 1)); err != nil {
				return err
			}
			file := cmp.Or(c.String("config"), config.DefaultFile)
			dir := cmp.Or(c.Args().First(), "./docs")
			return show(t, written{1, file}, writeSettings(file, dir), func(w written) {
				if !t.Quiet {
					t.Advise("wrote %s; look it over, then:  graph-sync refresh", w.File)
				}
				if info, err := os.Stat(dir); err != nil || !info.IsDir() {
					t.Say("note: there is no folder %s: make it, or change the path in %s", dir, w.File)
				}
			})
		},
	}
}

func writeSettings(path, dir string) error {
	// Paths in the file are relative to the file, not to where it was made from.
	if filepath.Dir(path) != "." {
		var err error
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) // it holds no secret
	if errors.Is(err, os.ErrExist) {
		return usagef("%s exists already: edit it, or remove it to start again", path)
	}
	if err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	_, err = file.WriteString(config.Template(dir))
	return errors.Join(err, file.Close())
}
