package sync

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/correct"
	"graphsync/internal/history"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/internal/terms"
	"graphsync/manifest"
)

// Status reads the ledger. It works while a refresh runs and when Neo4j is down.
func (e *Engine) Status() (status Status, err error) {
	var today func(source string) string
	fault := e.withResources(func(r *resources) error {
		corrections, err := e.readCorrections()
		// An extractor may lack only a variable that the scheduled runs have.
		if err == nil && r.recipe.ExtractorErr == nil {
			today = e.settingsDigest(r.recipe, corrections)
		}
		return err
	})
	err = e.readLedger(func(h history.History, binding manifest.Binding) error {
		if status, err = h.Status(today); fault != nil {
			status.SettingsError = fault.Error()
		}
		status.Collection, status.Server = cmp.Or(binding.Collection, e.settings.Collection), binding.Server
		return err
	})
	return status, err
}

// settingsDigest returns, for a source, what changes with all that a refresh would apply to its unchanged documents.
func (e *Engine) settingsDigest(recipe *prepare.Recipe, corrections correct.Set) func(source string) string {
	published, _ := corrections.Document("")
	shared := fact.Fingerprint(recipe.Whole(), published.SHA256, published.Recipe, fmt.Sprint(e.schema.Folding, recipe.Sites(), terms.Version), e.settings.Language)
	return func(name string) string {
		var own config.Source
		if at := slices.IndexFunc(e.settings.Sources, func(s config.Source) bool { return s.Name == name }); at >= 0 {
			own = e.settings.Sources[at].WithoutSecrets()
		}
		// The settings' folder can be reached by several paths.
		if within, err := filepath.Rel(e.settings.Dir, own.Path); err == nil && filepath.IsLocal(within) {
			own.Path = within
		}
		text, _ := json.Marshal(own) // strings and numbers always encode
		return fact.Fingerprint(shared, string(text))
	}
}

// LogOptions choose a part of the log: the last runs, one run, or one document.
type LogOptions struct {
	Run      int64
	Document string
	// Limit bounds the runs or events, and the facts in each event's lists. It defaults to 20.
	Limit int
	// Brief leaves the facts and the sentences out of a run's events.
	Brief bool
}

// Log reads the ledger. It works while a refresh runs and when Neo4j is down.
func (e *Engine) Log(options LogOptions) (log Log, err error) {
	limit := cmp.Or(options.Limit, 20)
	if limit < 0 {
		return log, result.Usagef("--limit %d: give a number above 0", limit)
	}
	err = e.readLedger(func(h history.History, _ manifest.Binding) error {
		switch {
		case options.Document != "":
			log, err = h.OfDocument(options.Document, limit)
		case options.Run != 0:
			log, err = h.OfRun(options.Run, limit, options.Brief)
		default:
			log, err = h.Recent(limit)
		}
		return err
	})
	return log, err
}

// readLedger opens the ledger without the state folder's lock.
func (e *Engine) readLedger(read func(history.History, manifest.Binding) error) error {
	if err := e.requireState(); err != nil {
		return err
	}
	binding, err := manifest.ReadBinding(e.settings.State)
	if err != nil {
		return err
	}
	ledger, err := manifest.Open(e.settings.State)
	if err != nil {
		return err
	}
	return cmp.Or(read(e.history(ledger, binding), binding), ledger.Close())
}

func (e *Engine) history(ledger *manifest.Store, binding manifest.Binding) history.History {
	return history.History{Dir: e.settings.State, Ledger: ledger, Sources: source.Definitions(e.settings, binding.Remembered), Masker: e.masker}
}
