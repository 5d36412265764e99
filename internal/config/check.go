package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"graphsync/internal/redact"
	"graphsync/internal/terms"
	"graphsync/internal/upstream"
)

func (r *reader) check(c *Config) {
	r.matches("collection", c.Collection, `^[A-Za-z][A-Za-z0-9_-]{0,47}$`, "a letter and then up to 47 letters, digits, _ or -")
	r.required("state", c.State, "a folder")
	r.required("neo4j.username", c.Neo4j.Username, "a user")
	r.required("neo4j.database", c.Neo4j.Database, "a database")
	r.matches("neo4j.heap", c.Neo4j.Heap, `^[1-9][0-9]{0,5}[mMgG]$`, "a size such as 512m or 2g")
	r.positive("neo4j.timeout", c.Neo4j.Timeout)
	r.sources(c.Sources)
	r.within("split.max_chars", c.Split.MaxChars, 1, 1_000_000)
	r.within("ocr.dpi", c.OCR.DPI, 72, 600)
	if len(c.OCR.Languages) == 0 {
		r.fault("ocr.languages", "name at least one, such as eng")
	}
	for i, language := range c.OCR.Languages {
		r.matches(item("ocr.languages", i), language, `^[A-Za-z][A-Za-z0-9_/+-]*$`, "one of Tesseract's names, such as eng or chi_sim")
	}
	for i, rule := range c.Redact {
		if _, err := redact.New([]redact.Rule{rule}, false); err != nil {
			r.fault(item("redact", i), "%v", errors.Unwrap(err))
		}
	}
	r.extractors(c.Extract)
	for i, e := range c.Enrich {
		r.command(item("enrich", i)+".command", e.Command)
		r.positive(item("enrich", i)+".timeout", e.Timeout)
	}
	if e := c.Embed; e != nil {
		r.service("embed", e.BaseURL, e.Model)
		r.endpoint("embed.base_url", e.BaseURL)
		r.variable("embed.api_key_env", e.APIKeyEnv)
		r.within("embed.dimensions", e.Dimensions, 1, 4096)
		r.positive("embed.timeout", e.Timeout)
		if r.given("embed.batch_size") {
			r.within("embed.batch_size", e.BatchSize, 1, 2048)
		}
	}
	r.oneOf("language", c.Language, terms.Languages()...)
	for i, w := range c.Search.Weights {
		key := item("search.weights", i)
		if err := upstream.CheckGlob(w.Match); err != nil {
			r.fault(key+".match", "%v", err)
		}
		if !(w.Weight > 0 && w.Weight <= 100) {
			r.fault(key+".weight", "give a number above 0 and up to 100, such as 0.3 to rank these documents lower")
		}
	}
	if c.Guard.MaxShare > 1 {
		r.fault("guard.max_share", "write a share from 0 to 1, such as 0.2 for 20%%")
	}
	r.positive("watch.settle", c.Watch.Settle)
	r.positive("watch.poll", c.Watch.Poll)
	r.oneOf("on_change", c.OnChange, "replace", "hold")
	r.within("max_attempts", c.MaxAttempts, 1, 1_000_000)
	r.within("workers", c.Workers, 1, 1024)
	if c.Distribute != nil {
		r.distribute(*c.Distribute)
	}
}

func (r *reader) distribute(d Distribute) {
	r.matches("distribute.temporal", d.Temporal, `^[^/@\s]+:[0-9]+$`, "a host and a port, such as 127.0.0.1:7233, and put a key in TEMPORAL_API_KEY")
	r.matches("distribute.queue", d.Queue, `^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$`, "up to 100 letters, digits, _, . or -")
	r.required("distribute.store", d.Store, "a folder that all machines mount, or s3://bucket/prefix")
	r.endpoint("distribute.endpoint", d.Endpoint)
	if strings.Contains(d.Store, "://") {
		r.bucket("distribute.store", d.Store)
	} else if d.Endpoint+d.Region != "" {
		r.fault("distribute.store", "endpoint and region are only for a store in S3: remove them")
	}
	if d.Timeout < time.Second {
		r.fault("distribute.timeout", "give at least 1s")
	}
}

// service has no default address: documents go only where the user says.
func (r *reader) service(section, baseURL, model string) {
	r.required(section+".base_url", baseURL, "the server's address, such as https://api.openai.com/v1")
	r.required(section+".model", model, "the model's name")
}

func (r *reader) command(key string, command []string) {
	if len(command) == 0 || command[0] == "" {
		r.fault(key, "missing: give the program and its arguments, as in [python3, extract.py]")
	}
}

func (r *reader) required(key, value, want string) {
	if strings.TrimSpace(value) == "" {
		r.fault(key, "missing: give %s", want)
	}
}

// matches skips defaults, so that a run with no file compiles no pattern.
func (r *reader) matches(key, value, pattern, want string) {
	if r.given(key) && !regexp.MustCompile(pattern).MatchString(value) {
		r.fault(key, "write %s", want)
	}
}

// variable asks for capitals, which few pasted keys would pass for.
func (r *reader) variable(key, name string) {
	r.matches(key, name, `^[A-Z_][A-Z0-9_]*$`, "the name of an environment variable, in capitals and with no $, and keep the secret itself out of the file")
}

func (r *reader) within(key string, n, least, most int) {
	if n < least || n > most {
		r.fault(key, "give a number from %d to %d", least, most)
	}
}

func (r *reader) positive(key string, d time.Duration) {
	if d <= 0 {
		r.fault(key, "give a time longer than 0, such as 90s")
	}
}

func (r *reader) oneOf(key, value string, choices ...string) {
	if !slices.Contains(choices, value) {
		r.fault(key, "write one of %s", strings.Join(choices, ", "))
	}
}
