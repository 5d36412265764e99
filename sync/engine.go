package sync

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"slices"
	"time"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/backfill"
	"graphsync/internal/config"
	"graphsync/internal/redact"
	"graphsync/internal/result"
)

// Upstream is where a source's documents come from.
type Upstream interface {
	// List says what is there now. What could not be seen is a gap in the
	// listing; an error makes the whole source unknown.
	List(ctx context.Context, request fact.ListRequest) (fact.Listing, error)
	// Read returns one version of a document. It is called concurrently, and
	// may be called with an entry of an earlier listing.
	Read(ctx context.Context, entry fact.Entry) (fact.Content, error)
}

// Extractor reads facts from a passage. It sees the text alone, which is what lets equal
// passages share one reply. With the setting extract.context, the text starts with the passage's context.
type Extractor interface {
	// Fingerprint must change whenever the replies can.
	Fingerprint() string
	// Extract is called concurrently, once for each text that has no checkpoint.
	Extract(ctx context.Context, text string) (fact.Reply, error)
}

// Options configure an Engine. The zero value reads graph-sync.yaml in the
// working folder, if there is one, and the environment.
type Options struct {
	ConfigFile string
	// Getenv defaults to os.Getenv.
	Getenv func(name string) string

	// Upstreams are sources beside those of the settings, by name.
	Upstreams map[string]Upstream
	// Extractor replaces the one in the settings.
	Extractor Extractor

	// SwitchServer allows another server, database or collection than the one
	// that the state folder remembers.
	SwitchServer bool
	// MaxTokens, if not 0, replaces budget.max_tokens.
	MaxTokens int

	// Command describes each run in the log, and to runs that it locks out.
	Command string
	// Logger defaults to none. Notices for the user, such as that a local
	// server was started, are at level Info.
	Logger *slog.Logger
	// Progress, if set, is called often and concurrently.
	Progress func(stage string, done, total int)
	// Now defaults to time.Now.
	Now func() time.Time
}

// Engine runs commands on one collection. Each command opens what it needs and closes
// it again, so there is nothing to close. A program that runs many commands can use a [Session].
type Engine struct {
	options  Options
	settings config.Config
	log      *slog.Logger
	schema   backfill.Schema
	masker   *redact.Masker
	// kept is set in a Session.
	kept *resources
	// settingsStamp is set by reopen.
	settingsStamp string
}

// Open reads and checks the settings. It touches neither the state folder nor the graph.
func Open(options Options) (*Engine, error) {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Progress == nil {
		options.Progress = func(string, int, int) {}
	}
	settings, err := config.Load(options.ConfigFile, options.Getenv)
	if err != nil {
		return nil, &UsageError{Err: err}
	}
	settings.Budget.MaxTokens = cmp.Or(options.MaxTokens, settings.Budget.MaxTokens)
	schema := settings.Schema
	e := &Engine{
		options: options, settings: settings, log: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		schema: backfill.Schema{
			Settings: adopt.Settings{Folding: fact.Folding{NameProperty: schema.NameProperty, Join: schema.Join}, Aliases: schema.Aliases},
			Internal: cypher.InternalLabels(schema.InternalLabels),
		},
	}
	if slices.Contains(schema.Join, schema.NameProperty) {
		return nil, result.Usagef("schema.join: %q is the name property, which cannot be joined: remove it from the list", schema.NameProperty)
	}
	e.schema.Vocabulary, err = fact.Schema{
		Labels: schema.Labels, FallbackLabel: schema.FallbackLabel, LabelAliases: schema.LabelAliases,
		Relationships: schema.Relationships, Aliases: schema.Aliases, NameProperty: schema.NameProperty,
	}.Compile(cypher.Reserved(e.schema.Internal))
	if err != nil {
		return nil, &UsageError{Err: err}
	}
	if e.masker, err = redact.New(settings.Redact, settings.RedactCredentials); err != nil {
		return nil, result.Usagef("redact: %w", err)
	}
	return e, nil
}
