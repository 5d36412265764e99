version: "2"

run:
  build-tags: [ocr, model, s3, gitea, temporal, browser]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gochecknoinits
    - gocritic
    - intrange
    - misspell
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^plan\.Confirmed$', msg: only an operator's command confirms}
        - {pattern: '^graph\.(Store\.(Write|WriteForeign|Create|Dissolve|EnsureIndexes|DropVectorIndex))$', msg: only the publisher writes the graph}
        - {pattern: '^graph\.Tx\.(DeleteNodes|DeleteRelationships|Merge)$', msg: nodes leave through the door}
        - {pattern: '^graph\.Store\.Locked(Pages)?$', msg: readers take no lock}
        - {pattern: '^manifest\.(Store|Ledger)$', msg: plan does no I/O}
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
          arguments: [[], [], [{skip-package-name-checks: true}]]
    depguard:
      rules:
        fact:
          files: ["**/fact/*.go", "!$test"]
          deny:
            - {pkg: graphsync/, desc: fact is the vocabulary and imports nothing of ours}
        cypher:
          files: ["**/cypher/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$]
          deny:
            - {pkg: graphsync/, desc: cypher imports only fact}
            - {pkg: os, desc: cypher does no I/O}
            - {pkg: net, desc: cypher does no I/O}
            - {pkg: io/fs, desc: cypher does no I/O}
            - {pkg: database/sql, desc: cypher does no I/O}
            - {pkg: syscall, desc: cypher does no I/O}
        adapters:
          files: ["**/internal/**", "**/manifest/*.go", "!**/internal/{ask,assistant,server}/*.go"]
          deny:
            - {pkg: graphsync/sync$, desc: "the engine imports its adapters, never the reverse"}
        serving:
          files: ["**/internal/{ask,assistant,server}/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/sync$, graphsync/internal/ask$, graphsync/internal/assistant$, graphsync/internal/config$, graphsync/internal/page$, graphsync/internal/render$, graphsync/internal/result$]
          deny:
            - {pkg: graphsync/, desc: "what is served comes from the Go API, as a command's result does"}
        watch:
          files: ["**/internal/watch/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/internal/upstream$]
          deny:
            - {pkg: graphsync/, desc: "watch only says where to look"}
        result:
          files: ["**/internal/result/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$]
          deny:
            - {pkg: graphsync/, desc: "result is a leaf"}
        frontmatter:
          files: ["**/internal/frontmatter/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$]
          deny:
            - {pkg: graphsync/, desc: "frontmatter is a leaf"}
        records:
          files: ["**/internal/records/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/cypher$, graphsync/internal/frontmatter$, graphsync/internal/parse, graphsync/internal/split$]
          deny:
            - {pkg: graphsync/, desc: "records knows no graph and no ledger"}
        plan:
          files: ["**/internal/plan/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/adopt$, graphsync/internal/config$, graphsync/internal/result$]
          deny:
            - {pkg: graphsync/, desc: "plan decides, and imports no stage"}
            - {pkg: os, desc: plan does no I/O}
            - {pkg: net, desc: plan does no I/O}
            - {pkg: context, desc: plan does no I/O}
        source:
          files: ["**/internal/source/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/config$, graphsync/internal/parse, graphsync/internal/plan$, graphsync/internal/purged$, graphsync/internal/result$, graphsync/internal/upstream]
          deny:
            - {pkg: graphsync/, desc: "source knows no graph and no later stage"}
        prepare:
          files: ["**/internal/prepare/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/command$, graphsync/internal/config$, graphsync/internal/frontmatter$, graphsync/internal/ground$, graphsync/internal/model$, graphsync/internal/parse, graphsync/internal/records$, graphsync/internal/redact$, graphsync/internal/reply$, graphsync/internal/result$, graphsync/internal/rules$, graphsync/internal/split$]
          deny:
            - {pkg: graphsync/, desc: "prepare knows no graph, no upstream and no plan"}
        publish:
          files: ["**/internal/publish/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/adopt$, graphsync/internal/diff$, graphsync/internal/failpoint$, graphsync/internal/graph$, graphsync/internal/plan$, graphsync/internal/purged$, graphsync/internal/redact$, graphsync/internal/result$]
          deny:
            - {pkg: graphsync/, desc: "publish knows no upstream, and prepares nothing"}
        pipeline:
          files: ["**/internal/pipeline/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/alike$, graphsync/internal/correct$, graphsync/internal/graph$, graphsync/internal/plan$, graphsync/internal/prepare$, graphsync/internal/publish$, graphsync/internal/purged$, graphsync/internal/redact$, graphsync/internal/result$, graphsync/internal/rules$, graphsync/internal/source$, graphsync/internal/trial$]
          deny:
            - {pkg: graphsync/, desc: "the commands import the pipeline, never the reverse"}
        query:
          files: ["**/internal/query/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/changes$, graphsync/internal/cite$, graphsync/internal/correct$, graphsync/internal/evidence$, graphsync/internal/graph$, graphsync/internal/model$, graphsync/internal/result$, graphsync/internal/search$, graphsync/internal/split$, graphsync/internal/suggest$, graphsync/internal/terms$]
          deny:
            - {pkg: graphsync/, desc: "query imports no stage that writes"}
        search:
          files: ["**/internal/search/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/cypher$, graphsync/internal/evidence$, graphsync/internal/graph$, graphsync/internal/result$, graphsync/internal/terms$, graphsync/internal/upstream$]
          deny:
            - {pkg: graphsync/, desc: "search only reads the graph"}
        terms:
          files: ["**/internal/terms/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$]
          deny:
            - {pkg: graphsync/, desc: "terms is a leaf"}
        history:
          files: ["**/internal/history/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/config$, graphsync/internal/diff$, graphsync/internal/redact$, graphsync/internal/result$, graphsync/internal/suggest$, graphsync/internal/upstream]
          deny:
            - {pkg: graphsync/, desc: "history works with Neo4j down"}
        changes:
          files: ["**/internal/changes/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/cite$, graphsync/internal/diff$, graphsync/internal/evidence$, graphsync/internal/redact$, graphsync/internal/result$, graphsync/internal/split$, graphsync/internal/upstream$]
          deny:
            - {pkg: graphsync/, desc: "the report's changes are worked out with Neo4j down"}
        operate:
          files: ["**/internal/operate/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/history$, graphsync/internal/pipeline$, graphsync/internal/plan$, graphsync/internal/publish$, graphsync/internal/purged$, graphsync/internal/result$, graphsync/internal/source$]
          deny:
            - {pkg: graphsync/, desc: "operate reaches the graph only through the publisher"}
        verify:
          files: ["**/internal/verify/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/graph$, graphsync/internal/pipeline$, graphsync/internal/plan$, graphsync/internal/prepare$, graphsync/internal/publish$, graphsync/internal/result$, graphsync/internal/rules$]
          deny:
            - {pkg: graphsync/, desc: "verify imports no other command"}
        backfill:
          files: ["**/internal/backfill/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/adopt$, graphsync/internal/config$, graphsync/internal/graph$, graphsync/internal/pipeline$, graphsync/internal/plan$, graphsync/internal/prepare$, graphsync/internal/publish$, graphsync/internal/purged$, graphsync/internal/result$, graphsync/internal/source$, graphsync/internal/upstream]
          deny:
            - {pkg: graphsync/, desc: "backfill imports no other command"}
        distribute:
          files: ["**/internal/distribute/*.go", "!$test"]
          list-mode: lax
          allow: [graphsync/fact$, graphsync/manifest$, graphsync/internal/config$, graphsync/internal/model$, graphsync/internal/prepare$, graphsync/internal/result$, graphsync/internal/store$]
          deny:
            - {pkg: graphsync/, desc: "a worker knows no graph, no upstream and no plan"}
        temporal:
          files: ["$all", "!**/internal/distribute/**"]
          deny:
            - {pkg: go.temporal.io, desc: reach Temporal through internal/distribute}
        cli:
          files: ["$all", "!**/cmd/graph-sync/**"]
          deny:
            - {pkg: github.com/urfave/cli, desc: only cmd/graph-sync knows about flags}
        driver:
          files: ["$all", "!$test", "!**/internal/graph/**", "!**/internal/neo4jtest/**", "!**/bench/**"]
          deny:
            - {pkg: github.com/neo4j/neo4j-go-driver, desc: reach Neo4j through internal/graph}
        sqlite:
          files: ["$all", "!$test", "!**/manifest/**"]
          deny:
            - {pkg: github.com/mattn/go-sqlite3, desc: only manifest opens the ledger}
        test-support:
          files: ["$all", "!$test", "!**/internal/neo4jtest/**"]
          deny:
            - {pkg: graphsync/internal/neo4jtest, desc: it would link testcontainers into the product}
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [forbidigo, noctx, unparam]
      # Each of forbidigo's rules holds everywhere but in its own place.
      - {linters: [forbidigo], text: command confirms, path: internal/(operate|verify|backfill)/}
      - {linters: [forbidigo], text: only the publisher, path: internal/(graph|publish)/}
      - {linters: [forbidigo], text: through the door, path: internal/(graph/|publish/remove\.go)}
      - {linters: [forbidigo], text: take no lock, path: internal/(graph|publish)/}
      - {linters: [forbidigo], text: plan does no I/O, path-except: internal/plan/}
      # The ledger's short writes must end even when the run is interrupted.
      - path: (^|/)manifest/[^/]+\.go$
        linters: [noctx]
      # Rolling back after a commit is the usual way to cover every early return.
      - linters: [errcheck]
        source: 'defer .*\.Rollback\('

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
