# Each target installs what it needs (scripts/need.sh). `make help` lists them.

export CGO_ENABLED := 1

NEED        := scripts/need.sh
TOOL        := scripts/tool.sh
WITH_SERVER := go run ./internal/neo4jtest/withserver
# Two packages at a time: they share a server, and some tests start one of their own.
GO_TEST     := go test -p 2 -count=1 -timeout 20m $(TESTFLAGS)
# The slowest packages start first, so that none runs alone at the end.
PACKAGES    ?= ./sync ./cmd/... ./simulator ./internal/localdb ./internal/graph ./...
INTEGRATION ?= ./sync/... ./cmd/... ./internal/graph/...
SERVERS     ?= latest routing tls
SEED        ?= 1
HISTORIES ?= 1000

COMMIT  = $(shell git describe --always --dirty --exclude '*')
# The commit's tag, or else a version that sorts by the number of commits.
VERSION = $(patsubst v%,%,$(shell git describe --tags --exact-match 2>/dev/null || echo 0.0.$$(git rev-list --count HEAD)))

.PHONY: build demo test test-race simulate test-services test-workers test-servers stop-test-server lint docs bench dist clean help
.NOTPARALLEL:

build: ## build bin/graph-sync
	@$(NEED) cc
	go build -o bin/graph-sync ./cmd/graph-sync

demo: build ## sync a small collection, change it, and watch a fact go
	@$(NEED) java mvn
	examples/demo.sh bin/graph-sync

test: ## run the tests against a real Neo4j (TESTFLAGS=-race, PACKAGES=./sync)
	@$(NEED) cc java mvn pandoc git git-lfs ssh rclone
	$(WITH_SERVER) shared $(GO_TEST) $(PACKAGES)

# SQLite is compiled again for the race detector, and optimising it would take longer than the tests do.
test-race: export CGO_CFLAGS := -O0
test-race: ## run the tests of the Session, of readers beside a writer, and of watching and serving, under the race detector
	@$(NEED) cc java mvn
	$(WITH_SERVER) shared $(GO_TEST) -race -run 'Session|Reader|AWatchAndAService|TestServing|WhereverFolders' ./sync ./internal/graph ./internal/server ./internal/watch

simulate: ## play random histories against the rules (HISTORIES=1000, SEED=1, SCRIPT=FILE)
	@$(NEED) cc java mvn git
	go test ./simulator -v -count=1 -timeout 0 -seed $(SEED) -histories $(HISTORIES) -script '$(abspath $(SCRIPT))'

test-services: ## run the tests that need Tesseract, Chromium, an S3 server, Gitea or a model
	@$(NEED) cc java mvn tesseract pandoc python3 curl git git-lfs micromamba
	$(GO_TEST) -tags ocr ./internal/parse/...
	$(WITH_SERVER) shared $(GO_TEST) -tags ocr -run OCR ./sync
	$(WITH_SERVER) shared scripts/test-page.sh
	$(WITH_SERVER) shared sh -c 'scripts/test-s3.sh && scripts/test-gitea.sh && scripts/test-model.sh'

test-workers: ## run the tests of workers against a real Temporal
	@$(NEED) cc java mvn tesseract curl micromamba
	$(WITH_SERVER) shared scripts/test-workers.sh

test-servers: ## run the integration tests on the latest Neo4j, through routing, and over TLS (SERVERS=tls)
	@$(NEED) cc java mvn git git-lfs rclone $(if $(filter latest,$(SERVERS)),java21)
	set -e; for server in $(SERVERS); do $(WITH_SERVER) $$server $(GO_TEST) $(INTEGRATION); done

stop-test-server: ## stop the Neo4j that a bare `go test` leaves running
	$(WITH_SERVER) stop

lint: ## check formatting, import layers and types
	@$(NEED) cc
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "run gofmt -w on:" $$unformatted; exit 1; }
	go vet ./...
	$(TOOL) golangci-lint run --allow-parallel-runners ./...
	$(TOOL) ruff check --no-cache bench
	$(TOOL) ruff format --no-cache --check bench
	$(TOOL) mypy --config-file bench/pyproject.toml bench

docs: ## rewrite the generated pages of docs/reference
	@$(NEED) cc
	go test ./cmd/graph-sync -count=1 -run TestManualReferenceIsUpToDate -write-reference

bench: build ## race graph-sync against its peers (BENCH='growth', BENCH='race -docs 100'; see bench/README.md)
	@$(NEED) java mvn python3
	go build -o bin/bench ./bench
	bin/bench $(BENCH)

dist: ## build an archive and a Debian package in dist/
	@$(NEED) cc git
	VERSION=$(VERSION) COMMIT=$(COMMIT) PLATFORM=$$(go env GOOS)_$$(go env GOARCH) $(TOOL) goreleaser release --snapshot --clean

clean: ## remove what build and dist made
	rm -rf bin dist

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-18s %s\n", $$1, $$2 }' Makefile
