// Package config reads graph-sync.yaml and the environment. docs/settings.md
// describes each setting.
package config

import (
	"time"

	"graphsync/fact"
	"graphsync/internal/records"
	"graphsync/internal/redact"
	"graphsync/internal/rules"
	"graphsync/internal/terms"
	"graphsync/internal/upstream"
)

// Config is checked settings with their defaults. Paths are absolute. Commands
// stay as written, so that moving the folder changes no fingerprint: run them
// in Dir.
type Config struct {
	// File is empty if there is none. Dir is its folder, or the working folder.
	File string `yaml:"-"`
	Dir  string `yaml:"-"`

	Collection        string        `yaml:"collection"`
	State             string        `yaml:"state"`
	Neo4j             Neo4j         `yaml:"neo4j"`
	Sources           []Source      `yaml:"sources"`
	Split             Split         `yaml:"split"`
	OCR               OCR           `yaml:"ocr"`
	Redact            []redact.Rule `yaml:"redact"`
	RedactCredentials bool          `yaml:"redact_credentials"`
	Extract           []Extract     `yaml:"extract"`
	Corrections       string        `yaml:"corrections"`
	Enrich            []Enricher    `yaml:"enrich"`
	Embed             *Embed        `yaml:"embed"`
	Language          string        `yaml:"language"`
	Search            Search        `yaml:"search"`
	Schema            Schema        `yaml:"schema"`
	Guard             Guard         `yaml:"guard"`
	Budget            Budget        `yaml:"budget"`
	Watch             Watch         `yaml:"watch"`
	Backfill          Backfill      `yaml:"backfill"`
	OnChange          string        `yaml:"on_change"`
	MaxAttempts       int           `yaml:"max_attempts"`
	Workers           int           `yaml:"workers"`
	Distribute        *Distribute   `yaml:"distribute"`
	Retention         Retention     `yaml:"retention"`
}

// Neo4j says where the graph is. With no URI it is on the local server.
type Neo4j struct {
	URI      string        `yaml:"uri"`
	Username string        `yaml:"username"`
	Password string        `yaml:"-" json:"-"`
	Database string        `yaml:"database"`
	CAFile   string        `yaml:"ca_file"`
	Heap     string        `yaml:"heap"`
	Timeout  time.Duration `yaml:"timeout"`
}

// Source has exactly one of Path, URL, S3, Git and Rclone. A crawl's limits are nil or 0
// where the web upstream's own defaults apply.
type Source struct {
	Name        string                `yaml:"name"`
	Path        string                `yaml:"path"`
	URL         string                `yaml:"url"`
	S3          string                `yaml:"s3"`
	Git         string                `yaml:"git" json:",omitempty"`
	Ref         string                `yaml:"ref" json:",omitempty"`
	Rclone      string                `yaml:"rclone" json:",omitempty"`
	Endpoint    string                `yaml:"endpoint"`
	Region      string                `yaml:"region"`
	Encoding    string                `yaml:"encoding"`
	Include     []string              `yaml:"include"`
	Exclude     []string              `yaml:"exclude"`
	Formats     []upstream.FormatRule `yaml:"formats"`
	Hidden      bool                  `yaml:"hidden"`
	PublicURL   string                `yaml:"public_url"`
	FollowLinks bool                  `yaml:"follow_links"`
	Depth       *int                  `yaml:"depth"`
	Delay       *time.Duration        `yaml:"delay"`
	MaxPages    int                   `yaml:"max_pages"`
	MaxBytes    int64                 `yaml:"max_bytes"`
	MaxTime     time.Duration         `yaml:"max_time"`
	// Headers maps a header to the name of the variable that holds its value.
	Headers map[string]string `yaml:"headers"`
	// CommitURL takes the place of a public_url that has {commit} in it, and so is no site's address.
	CommitURL string `yaml:"-" json:",omitempty"`
}

// Split sizes passages.
type Split struct {
	MaxChars int `yaml:"max_chars"`
}

// OCR says how scanned pages are read.
type OCR struct {
	Languages []string `yaml:"languages"`
	DPI       int      `yaml:"dpi"`
}

// Extract is one extractor. Settings of the other kinds are kept but unused.
type Extract struct {
	Kind string `yaml:"kind"`
	// Match holds globs over document ids. With none, the extractor is for all documents.
	Match             []string          `yaml:"match"`
	Records           []records.Mapping `yaml:"records"`
	Command           []string          `yaml:"command"`
	Identity          string            `yaml:"identity"`
	Timeout           time.Duration     `yaml:"timeout"`
	Rules             rules.Settings    `yaml:"rules"`
	BaseURL           string            `yaml:"base_url"`
	Model             string            `yaml:"model"`
	APIKeyEnv         string            `yaml:"api_key_env"`
	APIVersion        string            `yaml:"api_version"`
	Reply             string            `yaml:"reply"`
	PromptFile        string            `yaml:"prompt_file"`
	MaxOutputTokens   int               `yaml:"max_output_tokens"`
	RequestsPerMinute int               `yaml:"requests_per_minute"`
	TokensPerMinute   int               `yaml:"tokens_per_minute"`
	Grounding         bool              `yaml:"grounding"`
	// Context is nil for the default, which depends on the kind.
	Context *bool `yaml:"context"`
	// Prices are per million tokens.
	InputPrice  float64 `yaml:"input_price"`
	OutputPrice float64 `yaml:"output_price"`
}

// Enricher is a command that adds to a passage's facts.
type Enricher struct {
	Command  []string      `yaml:"command"`
	Identity string        `yaml:"identity"`
	Timeout  time.Duration `yaml:"timeout"`
}

// Embed names the service that makes vectors.
type Embed struct {
	BaseURL           string        `yaml:"base_url"`
	Model             string        `yaml:"model"`
	APIKeyEnv         string        `yaml:"api_key_env"`
	APIVersion        string        `yaml:"api_version"`
	Identity          string        `yaml:"identity"`
	Dimensions        int           `yaml:"dimensions"`
	Shorten           bool          `yaml:"shorten"`
	Context           bool          `yaml:"context"`
	QueryPrefix       string        `yaml:"query_prefix"`
	PassagePrefix     string        `yaml:"passage_prefix"`
	BatchSize         int           `yaml:"batch_size"`
	RequestsPerMinute int           `yaml:"requests_per_minute"`
	TokensPerMinute   int           `yaml:"tokens_per_minute"`
	Timeout           time.Duration `yaml:"timeout"`
	Price             float64       `yaml:"price"`
}

// perMillion is the number of tokens that a price is for.
const perMillion = 1e6

// Cost returns what a model's tokens cost at the extractor's prices.
func (e Extract) Cost(input, output int) float64 {
	return (float64(input)*e.InputPrice + float64(output)*e.OutputPrice) / perMillion
}

// Cost returns what the embedder's tokens cost.
func (e Embed) Cost(tokens int) float64 { return float64(tokens) * e.Price / perMillion }

// Search shapes the ranking.
type Search struct {
	Weights []Weight `yaml:"weights"`
}

// Weight multiplies the scores of the documents whose ids match a glob.
type Weight struct {
	Match  string  `yaml:"match"`
	Weight float64 `yaml:"weight"`
}

// PublicURLs returns each source's public_url, which may be empty.
func (c *Config) PublicURLs() map[string]string {
	urls := map[string]string{}
	for _, source := range c.Sources {
		urls[source.Name] = source.PublicURL
	}
	return urls
}

// Schema is the user's vocabulary. Only its shape is checked here.
type Schema struct {
	Labels         []string          `yaml:"labels"`
	FallbackLabel  string            `yaml:"fallback_label"`
	LabelAliases   map[string]string `yaml:"label_aliases"`
	Relationships  []string          `yaml:"relationships"`
	Aliases        map[string]string `yaml:"aliases"`
	NameProperty   string            `yaml:"name_property"`
	Join           []string          `yaml:"join"`
	InternalLabels []string          `yaml:"internal_labels"`
}

// Guard says how many losses are plausible.
type Guard struct {
	MaxShare    float64 `yaml:"max_share"`
	AlwaysAllow int     `yaml:"always_allow"`
	// Window is how long a loss that passed still counts.
	Window time.Duration `yaml:"window"`
}

// Watch times the passes of a watch.
type Watch struct {
	// Settle is how long a file must be still before it is read, and Poll how often everything is listed.
	Settle time.Duration `yaml:"settle"`
	Poll   time.Duration `yaml:"poll"`
}

// Distribute says how a coordinator and its workers reach each other. An empty Temporal or Namespace is left to Temporal's own variables.
type Distribute struct {
	Temporal  string `yaml:"temporal"`
	Namespace string `yaml:"namespace"`
	Queue     string `yaml:"queue"`
	// Store is a folder, or s3://bucket/prefix. Endpoint and Region are for the second.
	Store    string `yaml:"store"`
	Endpoint string `yaml:"endpoint"`
	Region   string `yaml:"region"`
	// Timeout is how long a worker may be silent, and a run may wait for a worker, for Temporal or for the store.
	Timeout time.Duration `yaml:"timeout"`
}

// Budget caps what one run spends, or a watch within a day; 0 is no cap.
type Budget struct {
	MaxTokens int `yaml:"max_tokens"`
}

// Backfill maps the paths in an existing graph to document ids.
type Backfill struct {
	Prefixes map[string]string `yaml:"prefixes"`
}

// Retention says how long gc keeps things.
type Retention struct {
	Work    time.Duration `yaml:"work"`
	Archive time.Duration `yaml:"archive"`
	Runs    time.Duration `yaml:"runs"`
}

const (
	day         = 24 * time.Hour
	callTimeout = 5 * time.Minute
)

func defaults() Config {
	return Config{
		Collection:        "default",
		State:             ".graph-sync",
		Neo4j:             Neo4j{Username: "neo4j", Database: "neo4j", Heap: "4g", Timeout: 5 * time.Minute},
		Split:             Split{MaxChars: 2000},
		OCR:               OCR{Languages: []string{"eng"}, DPI: 300},
		RedactCredentials: true,
		Extract:           []Extract{defaultExtract()},
		Language:          terms.DefaultLanguage,
		Schema:            Schema{FallbackLabel: "Topic", NameProperty: "name", Join: []string{"description", "context"}},
		Guard:             Guard{MaxShare: 0.2, AlwaysAllow: 5, Window: 7 * day},
		Watch:             Watch{Settle: 500 * time.Millisecond, Poll: 10 * time.Minute},
		OnChange:          "replace",
		MaxAttempts:       3,
		Workers:           4,
		Retention:         Retention{Work: 7 * day, Archive: 30 * day, Runs: 90 * day},
	}
}

func defaultExtract() Extract {
	return Extract{Kind: fact.ByRules, Timeout: callTimeout, Reply: "json", Grounding: true}
}

// defaulter is a section that exists only if the file has it.
type defaulter interface{ setDefaults() }

func (e *Extract) setDefaults()    { *e = defaultExtract() }
func (e *Enricher) setDefaults()   { e.Timeout = callTimeout }
func (e *Embed) setDefaults()      { e.Timeout, e.Context = callTimeout, true }
func (d *Distribute) setDefaults() { d.Queue, d.Timeout = "graph-sync", 30*time.Second }
