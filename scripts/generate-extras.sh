#!/usr/bin/env bash
# generate-extras.sh DIR: write the shell completions and the man page that the packages ship.
set -euo pipefail

mkdir -p "$1"
for shell in bash zsh fish; do
	go run -trimpath ./cmd/graph-sync completion "$shell" >"$1/graph-sync.$shell"
done
go run -trimpath ./cmd/graph-sync man | gzip -9n >"$1/graph-sync.1.gz"
