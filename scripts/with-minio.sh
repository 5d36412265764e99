#!/usr/bin/env bash
# with-minio.sh COMMAND [ARGUMENT...]: run a command beside a real MinIO on loopback. S3_TEST_PORT moves the server.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/graph-sync-test/minio"
if [ ! -x "$prefix/bin/minio" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "with-minio: micromamba is needed to install MinIO; install it, or put a minio binary in $prefix/bin" >&2
		exit 1
	fi
	micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge minio-server
fi

address="127.0.0.1:${S3_TEST_PORT:-29000}"
if (exec 3<>"/dev/tcp/${address/://}") 2>/dev/null; then
	echo "with-minio: $address is in use; set S3_TEST_PORT to a free port" >&2
	exit 1
fi
export S3_TEST_ENDPOINT="http://$address" S3_TEST_ACCESS_KEY=test S3_TEST_SECRET_KEY=testsecret
export AWS_EC2_METADATA_DISABLED=true

scratch=$(mktemp -d)
MINIO_ROOT_USER=$S3_TEST_ACCESS_KEY MINIO_ROOT_PASSWORD=$S3_TEST_SECRET_KEY \
	MINIO_UPDATE=off MINIO_BROWSER=off MINIO_CALLHOME_ENABLE=off \
	"$prefix/bin/minio" server --address "$address" --certs-dir "$scratch/certs" --quiet "$scratch/data" >"$scratch/log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null || true; wait "$server" || true; rm -rf "$scratch"' EXIT

deadline=$((SECONDS + 60))
until curl --silent --fail --noproxy '*' --max-time 2 "$S3_TEST_ENDPOINT/minio/health/cluster"; do
	if ! kill -0 "$server" 2>/dev/null || ((SECONDS > deadline)); then
		echo "with-minio: MinIO did not start:" >&2
		cat "$scratch/log" >&2
		exit 1
	fi
	sleep 0.2
done

"$@"
