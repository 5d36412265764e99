package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/upstream"
)

// written names the settings file that was written.
type written struct {
	Version int    `json:"version"`
	File    string `json:"file"`
}

// suggested holds the extractor for a file of records, if there are settings already.
type suggested struct {
	Version   int    `json:"version"`
	Extractor string `json:"extractor"`
}

func (t *terminal) initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", ArgsUsage: "[DIR | FILE]",
		Usage: "write a first graph-sync.yaml",
		Description: "Its source is DIR, or ./docs. Given a FILE of records, such as CSV or YAML, it writes a mapping for that file. " +
			"It never overwrites settings: if you have some, it prints the mapping for you to add.",
		Action: func(c *cli.Context) error {
			if err := cmp.Or(t.configure(c), expectArguments(c, 0, 1)); err != nil {
				return err
			}
			file, dir := cmp.Or(c.String("config"), config.DefaultFile), cmp.Or(c.Args().First(), "./docs")
			// Paths in the file are relative to the file, not to where it was made from.
			if filepath.Dir(file) != "." {
				var err error
				if dir, err = filepath.Abs(dir); err != nil {
					return err
				}
			}
			if info, err := os.Stat(dir); err == nil && !info.IsDir() {
				return t.initRecords(file, dir)
			}
			return show(t, written{1, file}, writeSettings(file, config.Template(dir)), func(w written) {
				t.sayWritten(w)
				if _, err := os.Stat(dir); err != nil {
					t.Say("note: there is no folder %s: make it, or change the path in %s", dir, w.File)
				}
			})
		},
	}
}

func (t *terminal) sayWritten(w written) {
	if !t.Quiet {
		t.Advise("wrote %s; look it over, then:  graph-sync refresh", w.File)
	}
}

// initRecords writes settings for the folder of a file of records. If there are settings, it prints what to add to them.
func (t *terminal) initRecords(settings, file string) error {
	dir := filepath.Dir(file)
	id := fact.DocumentID(config.SourceName(dir), upstream.EncodePath(filepath.Base(file)))
	_, absent := os.Stat(settings)
	if absent == nil {
		id = idUnder(settings, file)
	}
	extractor, err := config.SuggestExtractor(file, id)
	switch {
	case err != nil:
		return usagef("%s: %v", file, err)
	case absent != nil:
		return show(t, written{1, settings}, writeSettings(settings, config.TemplateWith(dir, extractor)), t.sayWritten)
	}
	return show(t, suggested{1, extractor}, nil, func(s suggested) {
		t.Say("# %s exists already. Add this to its list extract, and keep {kind: rules} there for links and front matter.", settings)
		for line := range strings.Lines(s.Extractor) {
			t.Say("%s", strings.TrimSuffix(line, "\n"))
		}
	})
}

// idUnder returns a file's document id under some settings. For a file in none of their sources, it returns a glob of its name.
func idUnder(settings, file string) string {
	loaded, _ := config.Load(settings, os.Getenv) // wrong settings have no sources
	absolute, _ := filepath.Abs(file)
	for _, source := range loaded.Sources {
		if path, inside := strings.CutPrefix(absolute, source.Path+"/"); inside && source.Path != "" {
			return fact.DocumentID(source.Name, upstream.EncodePath(path))
		}
	}
	return "**/" + upstream.EncodePath(filepath.Base(file))
}

func writeSettings(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) // it holds no secret
	if errors.Is(err, os.ErrExist) {
		return usagef("%s exists already: edit it, or remove it to start again", path)
	}
	if err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
