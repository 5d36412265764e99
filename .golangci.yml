version: "2"

run:
  build-tags: [ocr, model, s3, browser]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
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
          files: ["**/internal/**", "**/manifest/*.go"]
          deny:
            - {pkg: graphsync/sync$, desc: "the engine imports its adapters, never the reverse"}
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
        linters: [noctx, unparam]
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
