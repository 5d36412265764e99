#!/usr/bin/env bash
# Tests the report and the served pages in headless Chromium. CHROMIUM names a browser that is not on the PATH, and
# SCREENSHOTS a folder for pictures of each task.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -n "${CHROMIUM:-}" ] || scripts/need.sh chromium
go test -count=1 -tags browser -run 'InABrowser|OrdinaryTasks' "$@" ./cmd/graph-sync
