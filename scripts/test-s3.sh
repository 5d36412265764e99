#!/usr/bin/env bash
# Runs the S3 tests against a real MinIO on loopback. Usage: scripts/test-s3.sh [PACKAGE...]
set -euo pipefail
cd "$(dirname "$0")/.."

(($#)) || set -- ./internal/upstream/ ./internal/upstream/s3/ ./internal/store/ ./sync/
scripts/with-minio.sh go test -count=1 -tags s3 -run MinIO "$@"
