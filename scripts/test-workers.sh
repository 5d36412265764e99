#!/usr/bin/env bash
# Runs the tests of workers against Temporal's real development server. Arguments are for go test.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/graph-sync-test/temporal"
[ -x "$prefix/bin/temporal" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge temporalio-cli
export TEMPORAL_TEST_PROGRAM=$prefix/bin/temporal

(($#)) || set -- -run Workers ./cmd/graph-sync ./sync ./simulator
# Most of these tests wait for a timeout, so several run at once.
scripts/with-minio.sh go test -p 1 -parallel 4 -count=1 -timeout 20m -tags temporal,ocr,s3 "$@"
