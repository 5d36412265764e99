// Package config reads graph-sync.yaml and the environment.
//
// `make docs` writes docs/reference/settings.md from the comments on the fields in this file, so they are Markdown
// and address a user. One may end with "Required.", or with "Default: …" if Load leaves the field zero.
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

	// Collection names this set of documents in the database. Give each team or tenant its own to keep their graphs apart.
	// It is a letter, followed by up to 47 letters, digits, `_` or `-`.
	Collection string `yaml:"collection"`
	// State is the [state folder](operations.md#the-state-folder). It must be on a local disk.
	State string `yaml:"state"`
	// Neo4j says which server holds the graph. With no `uri`, graph-sync runs [a local
	// one](operations.md#the-local-server).
	Neo4j Neo4j `yaml:"neo4j"`
	// Sources lists [where the documents are](sources.md). Each source has exactly one of `path`, `url`, `s3`, `git` and
	// `rclone`.
	Sources []Source `yaml:"sources"`
	// Split sets the size of [passages](formats.md#passages).
	Split Split `yaml:"split"`
	// OCR says how [scanned pages](formats.md#scanned-pages) are read.
	OCR OCR `yaml:"ocr"`
	// Redact lists text to [mask](formats.md#redaction) before any extractor, embedder or graph sees it, such as a
	// person's name.
	Redact []redact.Rule `yaml:"redact"`
	// RedactCredentials masks private keys and API tokens. Turn it off if your documents hold sample keys that must stay
	// searchable.
	RedactCredentials bool `yaml:"redact_credentials"`
	// Extract is one [extractor](extractors.md) or a list of them. A document gets the facts of every extractor that
	// matches it.
	Extract []Extract `yaml:"extract"`
	// Corrections is a file of [corrections](extractors.md#corrections). Use it to overrule a wrong fact in a document
	// that you cannot edit.
	Corrections string `yaml:"corrections"`
	// Enrich lists [enrichers](extractors.md#enrichers): programs that add to each passage's facts. They run in order.
	Enrich []Enricher `yaml:"enrich"`
	// Embed names a service that makes [embeddings](extractors.md#embeddings), for searching by meaning. Without this
	// section, search uses only words and the graph.
	Embed *Embed `yaml:"embed"`
	// Language is the language of your documents, so that search matches other forms of a word: `arabic`, `danish`,
	// `dutch`, `english`, `finnish`, `french`, `german`, `hungarian`, `italian`, `norwegian`, `portuguese`, `romanian`,
	// `russian`, `spanish`, `swedish` or `turkish`. For any other, write `none`.
	Language string `yaml:"language"`
	// Search adjusts the ranking. Use [weights](search.md#filters-and-weights) to rank some documents, such as an archive,
	// lower or higher than the rest.
	Search Search `yaml:"search"`
	// Schema is [your vocabulary](extractors.md#names-and-types). It applies to the facts of every extractor.
	Schema Schema `yaml:"schema"`
	// Guard sets how many documents a source may lose before [the guard](deletion.md#the-guard) holds the deletions for
	// you to confirm.
	Guard Guard `yaml:"guard"`
	// Budget caps [spending on models](extractors.md#cost).
	Budget Budget `yaml:"budget"`
	// Watch sets the timing of [`refresh --watch` and `serve --watch`](serving.md#watching).
	Watch Watch `yaml:"watch"`
	// Backfill helps to [adopt a graph](../guides/adopting.md) that another tool built.
	Backfill Backfill `yaml:"backfill"`
	// OnChange says what happens to an edited document. With `hold`, it keeps its old facts until you [resolve
	// it](deletion.md#reviewing-edits).
	OnChange string `yaml:"on_change"`
	// MaxAttempts is how many runs try a failing document before it is parked.
	MaxAttempts int `yaml:"max_attempts"`
	// Workers is how many calls to parsers, extractors and embedders run at once, from 1 to 1,024. With `distribute`, it
	// applies to each worker process.
	Workers int `yaml:"workers"`
	// Distribute sends slow work to [other machines](../guides/many-machines.md). Without this section, one machine does
	// everything.
	Distribute *Distribute `yaml:"distribute"`
	// Retention says how long `gc` keeps old data in the state folder.
	Retention Retention `yaml:"retention"`
}

// Neo4j says where the graph is. With no URI it is on the local server.
type Neo4j struct {
	// URI is a `bolt://` or `neo4j://` address, or its `+s` or `+ssc` form for TLS. Default: the local server.
	URI string `yaml:"uri"`
	// Username is the user to sign in as. The password comes from `NEO4J_PASSWORD`.
	Username string `yaml:"username"`
	Password string `yaml:"-" json:"-"`
	// Database is the database that holds the graph.
	Database string `yaml:"database"`
	// CAFile is a PEM file of certificates to trust, for a server whose authority is private. Default: the system's.
	CAFile string `yaml:"ca_file"`
	// Heap is the local server's largest Java heap, in `m` or `g`. It takes effect at the next start.
	Heap string `yaml:"heap"`
	// Timeout is the time limit for one transaction.
	Timeout time.Duration `yaml:"timeout"`
}

// Source has exactly one of Path, URL, S3, Git and Rclone. A crawl's limits are nil or 0
// where the web upstream's own defaults apply.
type Source struct {
	// Name starts the id of each document. It must be unique and have no slash. Default: the name of the folder,
	// repository, host or bucket.
	Name string `yaml:"name"`
	// Path is a folder.
	Path string `yaml:"path"`
	// URL is the page at which the crawl of a web site starts.
	URL string `yaml:"url"`
	// S3 is `s3://bucket/prefix`.
	S3 string `yaml:"s3"`
	// Git is the address or path of a git repository.
	Git string `yaml:"git" json:",omitempty"`
	// Ref is a repository's branch, tag or full commit id. Set it to follow a release. Default: the default branch.
	Ref string `yaml:"ref" json:",omitempty"`
	// Rclone is `remote:folder`, for Google Drive, SharePoint, SFTP or anything else that rclone reaches.
	Rclone string `yaml:"rclone" json:",omitempty"`
	// Endpoint is the address of a store that is compatible with S3. Default: from the AWS variables, else Amazon's.
	Endpoint string `yaml:"endpoint"`
	// Region is the bucket's region. Most servers correct a wrong one. Default: from the AWS variables, else `us-east-1`.
	Region string `yaml:"region"`
	// Encoding is the encoding of text files, such as `windows-1252`. A byte-order mark overrides it. Default: UTF-8.
	Encoding string `yaml:"encoding"`
	// Include lists [globs](#globs) for the paths to read. Default: everything.
	Include []string `yaml:"include"`
	// Exclude lists globs for the paths to leave out. It overrides `include`.
	Exclude []string `yaml:"exclude"`
	// Formats lists [rules](formats.md#choosing-a-format) for files whose extension does not give their format, or whose
	// encoding differs from the source's.
	Formats []upstream.FormatRule `yaml:"formats"`
	// Hidden also reads hidden sheets, rows, columns, slides and text, and Markdown comments. Turn it on if authors hide
	// content only to tidy the view, and everyone may read it.
	Hidden bool `yaml:"hidden"`
	// PublicURL is the address at which the source's files are published. Set it so that others can open your citations,
	// and so that [links to that address](extractors.md#links) resolve. For a repository it may contain
	// [`{commit}`](sources.md#git-repositories).
	PublicURL string `yaml:"public_url"`
	// FollowLinks follows [symbolic links](sources.md#folders) that lead out of a folder. Turn it on for a folder that is
	// assembled from links.
	FollowLinks bool `yaml:"follow_links"`
	// Depth is how many links a crawl follows from `url`. Deeper pages are left out. Default: no limit.
	Depth *int `yaml:"depth"`
	// Delay is the shortest time between requests to a site. Default: `250ms`, or none on loopback.
	Delay *time.Duration `yaml:"delay"`
	// MaxPages stops a crawl after this many addresses. A stopped crawl deletes nothing that it did not see. Default:
	// `10000`.
	MaxPages int `yaml:"max_pages"`
	// MaxBytes stops a crawl after this many bytes. Default: `2147483648`, which is 2 GiB.
	MaxBytes int64 `yaml:"max_bytes"`
	// MaxTime stops a crawl, or one run of git or rclone, after this time. Default: `1h`.
	MaxTime time.Duration `yaml:"max_time"`
	// Headers maps each HTTP header to send to a site to the environment variable that holds its value.
	Headers map[string]string `yaml:"headers"`
	// CommitURL takes the place of a public_url that has {commit} in it, and so is no site's address.
	CommitURL string `yaml:"-" json:",omitempty"`
}

// Split sizes passages.
type Split struct {
	// MaxChars is the most characters in a passage.
	MaxChars int `yaml:"max_chars"`
}

// OCR says how scanned pages are read.
type OCR struct {
	// Languages lists Tesseract's names for the languages of your scans.
	Languages []string `yaml:"languages"`
	// DPI is the resolution at which a scan is read, from 72 to 600.
	DPI int `yaml:"dpi"`
}

// Extract is one extractor. Settings of the other kinds are kept but unused.
type Extract struct {
	// Kind is `rules`, `records`, `llm` or `command`. Settings for the other kinds are ignored.
	Kind string `yaml:"kind"`
	// Match lists globs over document ids. Use it to pay for a model on only some documents. Default: all documents.
	Match []string `yaml:"match"`
	// Records lists the [mappings](extractors.md#records) of a `records` extractor.
	Records []records.Mapping `yaml:"records"`
	// Command is the program of a `command` extractor, with its arguments. It runs in the folder of the settings file.
	Command []string `yaml:"command"`
	// Identity is any text. Change it to extract again after you edit the program, or when a model changes under the same
	// name.
	Identity string `yaml:"identity"`
	// Timeout is the time limit for one call.
	Timeout time.Duration `yaml:"timeout"`
	// Rules adds [fields and patterns](extractors.md#fields-and-patterns) to a `rules` extractor.
	Rules rules.Settings `yaml:"rules"`
	// BaseURL is an OpenAI-compatible server, such as `https://api.openai.com/v1`. An `llm` extractor needs it.
	BaseURL string `yaml:"base_url"`
	// Model is the model's name. An `llm` extractor needs it.
	Model string `yaml:"model"`
	// APIKeyEnv is the environment variable that holds the server's key. Default: `OPENAI_API_KEY` for OpenAI and Azure,
	// else no key.
	APIKeyEnv string `yaml:"api_key_env"`
	// APIVersion is Azure's API version. Set it only for Azure.
	APIVersion string `yaml:"api_version"`
	// Reply is the form in which the model answers: `json`, or `cypher` for MERGE statements.
	Reply string `yaml:"reply"`
	// PromptFile is a file that replaces the built-in prompt.
	PromptFile string `yaml:"prompt_file"`
	// MaxOutputTokens is the most tokens in one reply. Default: `4096`.
	MaxOutputTokens int `yaml:"max_output_tokens"`
	// RequestsPerMinute limits the rate of all workers together. Default: no limit.
	RequestsPerMinute int `yaml:"requests_per_minute"`
	// TokensPerMinute limits their rate in tokens. Default: no limit.
	TokensPerMinute int `yaml:"tokens_per_minute"`
	// Grounding drops a model's entity if its name is not in the passage.
	Grounding bool `yaml:"grounding"`
	// Context sends each passage's [title and headings](formats.md#context) with it. Turn it on for a program that can use
	// them, or off to keep results that you paid for without them. Default: `true` for a model, else `false`.
	Context *bool `yaml:"context"`
	// InputPrice is the price of a million input tokens, for estimates.
	InputPrice float64 `yaml:"input_price"`
	// OutputPrice is the price of a million output tokens.
	OutputPrice float64 `yaml:"output_price"`
}

// Enricher is a command that adds to a passage's facts.
type Enricher struct {
	// Command is the program, with its arguments. Required.
	Command []string `yaml:"command"`
	// Identity is any text. Change it to enrich again after you edit the program.
	Identity string `yaml:"identity"`
	// Timeout is the time limit for one call.
	Timeout time.Duration `yaml:"timeout"`
}

// Embed names the service that makes vectors.
type Embed struct {
	// BaseURL is an OpenAI-compatible server. Required.
	BaseURL string `yaml:"base_url"`
	// Model is the model's name. Required.
	Model string `yaml:"model"`
	// APIKeyEnv is the environment variable that holds the server's key. Default: as for `extract`.
	APIKeyEnv string `yaml:"api_key_env"`
	// APIVersion is Azure's API version. Set it only for Azure.
	APIVersion string `yaml:"api_version"`
	// Identity is any text. Change it to embed again when a model changes under the same name.
	Identity string `yaml:"identity"`
	// Dimensions is the size of the model's vectors, from 1 to 4,096. Required.
	Dimensions int `yaml:"dimensions"`
	// Shorten asks the server to shorten its vectors to `dimensions`. Turn it on to save space with a model that was
	// trained for this (Matryoshka embeddings). OpenAI and Azure are always asked.
	Shorten bool `yaml:"shorten"`
	// Context embeds each passage together with its title and headings. Turn it off to keep vectors that you paid for
	// without them.
	Context bool `yaml:"context"`
	// QueryPrefix is put before each query. The e5 models need `"query: "`, and nomic-embed-text needs `"search_query: "`.
	QueryPrefix string `yaml:"query_prefix"`
	// PassagePrefix is put before each passage. Those models need `"passage: "` and `"search_document: "`.
	PassagePrefix string `yaml:"passage_prefix"`
	// BatchSize is the most passages in one request, up to 2,048. Default: `32`.
	BatchSize int `yaml:"batch_size"`
	// RequestsPerMinute limits the rate of all workers together. Default: no limit.
	RequestsPerMinute int `yaml:"requests_per_minute"`
	// TokensPerMinute limits their rate in tokens. Default: no limit.
	TokensPerMinute int `yaml:"tokens_per_minute"`
	// Timeout is the time limit for one request.
	Timeout time.Duration `yaml:"timeout"`
	// Price is the price of a million tokens, for estimates.
	Price float64 `yaml:"price"`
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
	// Match is a glob over document ids. The first one that matches a document applies. Required.
	Match string `yaml:"match"`
	// Weight multiplies the scores of those documents. It is above 0 and at most 100. Required.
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
	// Labels lists the labels that entities may have. Default: any.
	Labels []string `yaml:"labels"`
	// FallbackLabel is given to an entity whose own label is not allowed.
	FallbackLabel string `yaml:"fallback_label"`
	// LabelAliases maps a label to the one to use instead, as in `{Employee: Person}`.
	LabelAliases map[string]string `yaml:"label_aliases"`
	// Relationships lists the allowed relationship types. Others become `RELATED_TO`. Default: any.
	Relationships []string `yaml:"relationships"`
	// Aliases maps a name to the one to use instead, as in `{NVL: Norvane Ltd}`.
	Aliases map[string]string `yaml:"aliases"`
	// NameProperty is the property that holds an entity's name.
	NameProperty string `yaml:"name_property"`
	// Join lists the properties whose values are joined when passages differ. For any other property, one value wins.
	Join []string `yaml:"join"`
	// InternalLabels lists the labels of your own nodes that must never be treated as entities.
	InternalLabels []string `yaml:"internal_labels"`
}

// Guard says how many losses are plausible.
type Guard struct {
	// MaxShare is the share of a source that may be lost without confirmation. With `1`, only the loss of a whole source
	// is held.
	MaxShare float64 `yaml:"max_share"`
	// AlwaysAllow is the number of documents that may be lost whatever their share, unless they are the whole source.
	AlwaysAllow int `yaml:"always_allow"`
	// Window is how long earlier losses count toward those limits. Lengthen it to catch a slower loss, or write `0s` to
	// judge each run alone.
	Window time.Duration `yaml:"window"`
}

// Watch times the passes of a watch.
type Watch struct {
	// Settle is how long a file must stay unchanged before it is read. Raise it if a program saves slowly, so that you do
	// not pay a model for half a file.
	Settle time.Duration `yaml:"settle"`
	// Poll is how often every source is listed. Lower it to follow sites, buckets, repositories and network mounts sooner.
	Poll time.Duration `yaml:"poll"`
}

// Distribute says how a coordinator and its workers reach each other. An empty Temporal or Namespace is left to Temporal's own variables.
type Distribute struct {
	// Temporal is the host and port of the Temporal server. Default: `TEMPORAL_ADDRESS`, else `localhost:7233`.
	Temporal string `yaml:"temporal"`
	// Namespace is the namespace that you were given on a shared Temporal server. Default: `TEMPORAL_NAMESPACE`, else
	// `default`.
	Namespace string `yaml:"namespace"`
	// Queue pairs workers with the runs that they serve. Give each team its own to keep their workers apart.
	Queue string `yaml:"queue"`
	// Store is a folder that all machines mount, or `s3://bucket/prefix`. Documents and results travel through it.
	// Required.
	Store string `yaml:"store"`
	// Endpoint is the address of the store's server. Set it for MinIO or another store that is compatible with S3.
	// Default: from the AWS variables, else Amazon's.
	Endpoint string `yaml:"endpoint"`
	// Region is the store's region. Most servers correct a wrong one, so set it only for AWS in China, or for a compatible
	// store that does not. Default: from the AWS variables, else `us-east-1`.
	Region string `yaml:"region"`
	// Timeout is how long a worker may be silent before it counts as dead, and how long a run waits for a worker, Temporal
	// or the store. Raise it if workers start on demand or the network is unreliable.
	Timeout time.Duration `yaml:"timeout"`
}

// Budget caps what one run spends, or a watch within a day; 0 is no cap.
type Budget struct {
	// MaxTokens stops paid calls when a run has spent this many tokens. For a watch, it counts the last 24 hours. Default:
	// no cap.
	MaxTokens int `yaml:"max_tokens"`
}

// Backfill maps the paths in an existing graph to document ids.
type Backfill struct {
	// Prefixes maps the start of a path in the old graph to the start of a document id, as in `{"/mnt/old/": "docs/"}`.
	Prefixes map[string]string `yaml:"prefixes"`
}

// Retention says how long gc keeps things.
type Retention struct {
	// Work is how long cached results are kept after no document needs them.
	Work time.Duration `yaml:"work"`
	// Archive is how long deleted documents, and [data that others added](graph.md#data-that-others-add) to them, can be
	// restored.
	Archive time.Duration `yaml:"archive"`
	// Runs is how long the log of runs is kept, with the old text that `changes` shows.
	Runs time.Duration `yaml:"runs"`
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

// Defaults returns the default of every setting, with one of each optional section that has defaults of its own.
func Defaults() Config {
	c := defaults()
	c.Enrich, c.Embed, c.Distribute = make([]Enricher, 1), new(Embed), new(Distribute)
	for _, section := range []defaulter{&c.Enrich[0], c.Embed, c.Distribute} {
		section.setDefaults()
	}
	return c
}
