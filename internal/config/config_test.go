package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"graphsync/internal/rules"
)

func noEnv(string) string { return "" }

// load reads text as /…/graph-sync.yaml, with variables written NAME=value.
func load(t *testing.T, text string, env ...string) (Config, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), DefaultFile)
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(name, func(variable string) string {
		for _, pair := range env {
			if value, ok := strings.CutPrefix(pair, variable+"="); ok {
				return value
			}
		}
		return ""
	})
}

func TestWhichFileIsRead(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if c, err := Load("", noEnv); err != nil || c.File != "" || c.State != filepath.Join(dir, ".graph-sync") {
		t.Errorf("no file: %+v, %v", c, err)
	}
	if _, err := Load(DefaultFile, noEnv); err == nil || !strings.Contains(err.Error(), "graph-sync init") {
		t.Errorf("a missing file: %v", err)
	}
	if err := os.WriteFile("graph-sync.yml", []byte("workers: 9"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Load("", noEnv); err == nil || !strings.Contains(err.Error(), "rename") {
		t.Errorf("the other extension: %v", err)
	}
	if err := os.Rename("graph-sync.yml", DefaultFile); err != nil {
		t.Fatal(err)
	}
	if c, err := Load("", noEnv); err != nil || c.File != filepath.Join(dir, DefaultFile) || c.Workers != 9 {
		t.Errorf("the default file: %+v, %v", c, err)
	}
}

func TestAFullFile(t *testing.T) {
	got, err := load(t, `
collection: red
state: ~/state
neo4j: {uri: "bolt://127.0.0.1:7687", username: file, ca_file: ca.pem}
sources:
  - &docs {path: ./docs/, include: "**/*.md", exclude: ["drafts/**"]}
  - {<<: *docs, path: /notes, name: 2024}
  - {url: "https://example.org/h/", depth: 0, delay: 0, max_bytes: 1_000, headers: {Authorization: SITE_TOKEN}}
  - {s3: "s3://lake/100%", endpoint: "http://127.0.0.1:9000"}
split:
extract:
  kind: llm
  base_url: http://127.0.0.1:8080/v1
  model: m
  identity: 1.10
  grounding: no
  prompt_file: prompt.txt
  rules: {fields: {author: , requires: {link: eip-$value.md}}}
enrich: [{command: [./enrich, 1]}]
embed: {base_url: "http://127.0.0.1:8081/v1", model: e, dimensions: 384, price: 0.02}
schema: {aliases: {NVL: Norvane Ltd, NO: Norway}, join: []}
guard: {always_allow: 0}
retention: {archive: 1d12h}
`, "HOME=/home/u", "NEO4J_URI=neo4j+s://db.example.org", "NEO4J_USERNAME=env", "NEO4J_PASSWORD=p", "NEO4J_DATABASE=d")
	if err != nil {
		t.Fatal(err)
	}
	want := defaults()
	want.File, want.Dir, want.Collection, want.State = filepath.Join(got.Dir, DefaultFile), got.Dir, "red", "/home/u/state"
	want.Neo4j = Neo4j{"neo4j+s://db.example.org", "env", "p", "d", got.Dir + "/ca.pem", "4g", 5 * time.Minute}
	include, exclude := []string{"**/*.md"}, []string{"drafts/**"}
	want.Sources = []Source{
		{Name: "docs", Path: got.Dir + "/docs", Include: include, Exclude: exclude},
		{Name: "2024", Path: "/notes", Include: include, Exclude: exclude},
		{
			Name: "example.org", URL: "https://example.org/h/", Depth: new(0), Delay: new(time.Duration), MaxBytes: 1000,
			Headers: map[string]string{"Authorization": "SITE_TOKEN"},
		},
		{Name: "lake", S3: "s3://lake/100%", Endpoint: "http://127.0.0.1:9000"},
	}
	e := &want.Extract[0]
	e.Kind, e.BaseURL, e.Model, e.Identity, e.Grounding = "llm", "http://127.0.0.1:8080/v1", "m", "1.10", false
	e.PromptFile, e.Rules.Fields = got.Dir+"/prompt.txt", map[string]rules.Field{"author": {}, "requires": {Link: "eip-$value.md"}}
	want.Enrich = []Enricher{{Command: []string{"./enrich", "1"}, Timeout: callTimeout}}
	want.Embed = &Embed{BaseURL: "http://127.0.0.1:8081/v1", Model: "e", Dimensions: 384, Context: true, Timeout: callTimeout, Price: 0.02}
	want.Schema.Aliases, want.Schema.Join = map[string]string{"NVL": "Norvane Ltd", "NO": "Norway"}, []string{}
	want.Guard.AlwaysAllow, want.Retention.Archive = 0, 36*time.Hour
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestARulesEncodingWinsOverTheSources(t *testing.T) {
	c, err := load(t, "sources: [{path: a, encoding: shift_jis, formats: [{match: old/**, encoding: latin1}]}]")
	if err != nil {
		t.Fatal(err)
	}
	if old, other := c.Sources[0].EncodingOf("old/a.md"), c.Sources[0].EncodingOf("a.md"); old != "latin1" || other != "shift_jis" {
		t.Errorf("got %q and %q", old, other)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# café\r\nschema:\r\n  aliases:\r\n    a:\té/😀\r\n"
	little, big := []byte{0xff, 0xfe}, []byte{0xfe, 0xff}
	for _, unit := range utf16.Encode([]rune(text)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for name, saved := range map[string]string{
		"CRLF": text, "BOM": "\ufeff" + text, "UTF-16LE": string(little), "UTF-16BE": string(big), "markers": "---\n" + text + "---\n",
		"JSON":         "{\n\t\"schema\": {\n\t\t\"aliases\":{\"a\":\"é/😀\"}\n\t}\n}\n",
		"escaped JSON": `{"schema": {"aliases": {"a": "\u00e9\/\ud83d\ude00"}}}`,
	} {
		if c, err := load(t, saved); err != nil || c.Schema.Aliases["a"] != "é/😀" {
			t.Errorf("%s: %q, %v", name, c.Schema.Aliases, err)
		}
	}
	for _, empty := range []string{"", "# nothing\n", "{}"} {
		if c, err := load(t, empty); err != nil || c.Workers != 4 {
			t.Errorf("%q: %v", empty, err)
		}
	}
}

func TestFaultsHaveALineAndARemedy(t *testing.T) {
	for text, want := range map[string]string{
		"wrokers: 1":               `:2: unknown key "wrokers": did you mean workers?`,
		"split:\n  size: 1":        `:3: split: unknown key "size": use one of max_chars`,
		"\"-\": x":                 `:2: unknown key "-"`,
		"extract: {max_tokens: 1}": `:2: extract: unknown key "max_tokens"`,
		"extract:\n- kind: rules\n- kind: records": ":4: extract[1].records: missing",
		"extract:\n- match: []":                    ":3: extract[0].match: an empty list",
		"extract:\n- records: [{label: A}]":        ":3: extract[0].records: the default extractor would ignore it",
		"workers: 1\nworkers: 2":                   `:3: "workers" is given twice`,
		"workers: 1.5":                             ":2: workers: write a whole number",
		"workers: 0":                               ":2: workers: give a number from 1",
		"guard: {max_share: 20}":                   ":2: guard.max_share: write a share from 0 to 1, such as 0.2 for 20%",
		"guard: {max_share: nan}":                  ":2: guard.max_share: write a number",
		"collection: a b":                          ":2: collection: write a letter",
		"state: ''":                                ":2: state: missing",
		"on_change: keep":                          ":2: on_change: write one of replace, hold",
		"neo4j:\n  timeout: 30":                    ":3: neo4j.timeout: write a time with its unit",
		"neo4j:\n  uri: http://localhost:7474":     ":3: neo4j.uri: write an address such as bolt://",
		"neo4j: bolt://x":                          ":2: neo4j: write keys with their values",
		"neo4j:\n\turi: x":                         ":3: not valid YAML: a tab",
		"sources:\n  - path: a\n\t\tname: b":       ":4: not valid YAML: a tab",
		"state: \"C:\\docs\"":                      ":2: not valid YAML: a backslash",
		"state: caf\xe9":                           ":2: not valid utf-8",
		"workers: 1\n---\nworkers: 2":              ":3: a second YAML document",
		"sources: {path: a}":                       ":2: sources: write a list",
		"sources:\n- name: a":                      ":3: sources[0]: give exactly one",
		"sources:\n- {path: a, s3: 's3://b'}":      ":3: sources[0]: give exactly one",
		"sources:\n- path: a/x\n- path: b/x":       `:4: sources[1].name: another source is named "x"`,
		"sources:\n- {path: a, name: a/b}":         ":3: sources[0].name: ",
		"sources:\n- path: s3://b/p":               ":3: sources[0].path: this is an address",
		"sources:\n- path: a\n  depth: 1":          ":4: sources[0].depth: only a source with url",
		"sources:\n- path: a\n  encoding: x":       ":4: sources[0].encoding: unknown encoding",
		"sources:\n- path: a\n  include: '['":      ":4: sources[0].include: ",
		"sources:\n- include: [**/*.md]":           ":3: not valid YAML: a value starts with *",
		"sources:\n- include:\n  - !drafts/**":     ":4: sources[0].include[0]: write one piece of text",
		"extract: {kind: command}":                 ":2: extract.command: missing",
		"extract: {command: [x]}":                  "add kind: command",
		"extract: {model: x}":                      "add kind: llm",
		"extract: {command: python3 x.py}":         ":2: extract.command: write a list",
		"extract: {kind: llm, model: m}":           ":2: extract.base_url: missing",
		"enrich:\n- identity: a":                   ":3: enrich[0].command: missing",
		"embed:\n  model: m":                       ":2: embed.dimensions: give a number from 1 to 4096",
		"schema: &s {<<: *s}":                      ":2: schema: << merges one other section",

		"sources:\n- {path: a, formats: [{as: mail}]}":                   ":3: sources[0].formats[0]: give match",
		"sources:\n- {path: a, formats: [{match: '[', as: mail}]}":       ":3: sources[0].formats[0].match: ",
		"sources:\n- {path: a, formats: [{match: b}]}":                   "the rule changes nothing",
		"sources:\n- {path: a, formats: [{match: b, as: word}]}":         "formats[0].as: write one of markdown, text",
		"sources:\n- {path: a, formats: [{match: b, encoding: x}]}":      "formats[0].encoding: unknown encoding",
		"sources:\n- {url: 'http://h/', formats: [{match: b, as: csv}]}": "formats[0].as: a site's server",
		"sources:\n- {path: a, public_url: example.org/docs}":            "public_url: write an address",
		"sources:\n- {path: a, public_url: 'https://u:p@example.org'}":   "public_url: the address holds credentials",

		"extract:\n  rules:\n    patterns:\n    - {match: '(', label: A}": ":5: extract.rules.patterns[0]: error parsing regexp",
	} {
		if _, err := load(t, "# first line\n"+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\ngot  %v\nwant %s", text, err, want)
		}
	}
	if _, err := load(t, "a: 1\nsplit: {b: 2}\nworkers: x"); err == nil || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("three faults: %v", err)
	}
}

func TestSecretsAreRefusedAndNeverRepeated(t *testing.T) {
	for text, remedy := range map[string]string{
		"neo4j: {password: hunter2}":                                         "NEO4J_PASSWORD",
		"neo4j: {password:hunter2}":                                          "NEO4J_PASSWORD",
		"neo4j: {password: *hunter2}":                                        "quotes",
		"neo4j: {auth: [neo4j, hunter2]}":                                    "NEO4J_PASSWORD",
		"neo4j: {uri: 'bolt://u:hunter2@h'}":                                 "NEO4J_PASSWORD",
		"neo4j: {uri: 'bolt://u:hunter2/%@h'}":                               "NEO4J_PASSWORD",
		"neo4j: {uri: 'bolt://u:1?hunter2@h'}":                               "NEO4J_PASSWORD",
		"neo4j: {uri:bolt://u:hunter2@h}":                                    "a colon, a space",
		"extract: {api_key: hunter2}":                                        "api_key_env",
		"extract: {api_key_env: sk-hunter2}":                                 "name of an environment variable",
		"embed: {base_url: 'https://h/v1?api-key=hunter2'}":                  "api_key_env",
		"sources: [{url: 'https://u:hunter2@h/'}]":                           "headers",
		"sources: [{s3: 's3://u:hunter2/x@b/p'}]":                            "s3://bucket/prefix",
		"sources: [{s3: 's3://b', secret_access_key: hunter2}]":              "AWS_SECRET_ACCESS_KEY",
		"sources: [{url: 'http://h', headers: {Authorization: hunter2}}]":    "name of an environment variable",
		"sources: [{url: 'http://h', headers: {Authorization:Key hunter2}}]": "a colon, a space",
	} {
		_, err := load(t, text, "NEO4J_URI=bolt://127.0.0.1")
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%s: %v", text, err)
		}
	}
	if _, err := load(t, "", "NEO4J_URI=bolt://u:hunter2@h"); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.HasPrefix(err.Error(), "NEO4J_URI: ") {
		t.Errorf("in the variable: %v", err)
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"0": 0, "0d": 0, "90s": 90 * time.Second, "30d": 720 * time.Hour, "1.5d": 36 * time.Hour, "1d1m": day + time.Minute} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "5", "-1s", "-1d", "1d-1h", "1h1d", "7days", "200000d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q is taken as %v", text, got)
		}
	}
}

func TestSourceName(t *testing.T) {
	t.Chdir(t.TempDir())
	here, _ := os.Getwd()
	for dir, want := range map[string]string{"a/docs/": "docs", "docs/x/..": "docs", ".": filepath.Base(here), "/": "root"} {
		if got := SourceName(dir); got != want {
			t.Errorf("SourceName(%q) = %q, want %q", dir, got, want)
		}
	}
}

func TestTemplateLoads(t *testing.T) {
	for _, dir := range []string{"docs", `a: "b" #c\é`} {
		c, err := load(t, Template(dir))
		if err != nil || len(c.Sources) != 1 || c.Sources[0].Name != dir || c.Sources[0].Path != filepath.Join(c.Dir, dir) {
			t.Errorf("%q: %+v, %v", dir, c.Sources, err)
		}
	}
	uncommented := regexp.MustCompile(`(?m)^( *)# ( *(?:[a-z0-9_]+:|- ))`).ReplaceAllString(Template("docs"), "$1$2")
	if c, err := load(t, uncommented); err != nil || len(c.Sources) != 5 || c.Embed == nil {
		t.Errorf("with its examples switched on: %v", err)
	}
}
