package config

import (
	"cmp"
	"fmt"
)

// Template is a first settings file, with the folder dir as its one source. A relative dir is relative to the file,
// which belongs in the working folder. Mappings for the folder's files of records are in comments.
func Template(dir string) string {
	dir = cmp.Or(dir, ".")
	return fmt.Sprintf(template, SourceName(dir), dir, prefixed("# ", extractors+suggestWithin(dir)+modelExtractor))
}

// TemplateWith is Template with an extractor that SuggestExtractor returned, which is in use.
func TemplateWith(dir, extractor string) string {
	return fmt.Sprintf(template, SourceName(dir), dir, extractors+extractor+prefixed("# ", modelExtractor))
}

const extractors = `extract:
  - kind: rules
`

const modelExtractor = `  - kind: llm
    match: ["**/*.md"]
    base_url: http://127.0.0.1:11434/v1
    model: some-model
    api_key_env: MODEL_KEY
`

const template = `# Settings for graph-sync; docs/reference/settings.md lists them all.
# Paths are relative to this file. Secrets come from the environment.

sources:
  - name: %q  # begins the id of each document
    path: %q
    # include: ["**/*.md"]
    # exclude: ["drafts/**"]
  # - {name: site, url: "https://example.org/handbook/", depth: 2, delay: 1s}
  # - {name: lake, s3: "s3://bucket/prefix"}
  # - {name: repository, git: "https://example.org/team/docs.git", ref: main}
  # - {name: drive, rclone: "remote:folder"}

# With no uri, graph-sync runs a Neo4j of its own.
# For your server, also set NEO4J_PASSWORD.
# neo4j:
#   uri: bolt://127.0.0.1:7687

# A document gets the facts of each extractor that matches it. The default is
# the rules, which read front matter and links, and need no model.
# OpenAI and Azure get OPENAI_API_KEY. Another server gets only the key that
# api_key_env names.
%s
# Vectors, for searching by meaning.
# embed:
#   base_url: http://127.0.0.1:11434/v1
#   model: some-embedder
#   dimensions: 384

# Your vocabulary. An empty list allows anything.
# schema:
#   labels: [Person, Company, Topic]
#   relationships: [WORKS_AT]
#   aliases: {NVL: Norvane Ltd}

# Losses wait for "graph-sync delete --confirm" when those within the window exceed both limits.
# guard:
#   max_share: 0.2
#   always_allow: 5
#   window: 7d
`
