#!/usr/bin/env bash
# Runs the tests of a private repository against a real Gitea on loopback. GITEA_TEST_PORT moves the server.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/graph-sync-test/gitea"
[ -x "$prefix/bin/gitea" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge gitea

port=${GITEA_TEST_PORT:-23300}
if (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then
	echo "test-gitea: port $port is in use; set GITEA_TEST_PORT to a free one" >&2
	exit 1
fi

scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || { kill "$server" 2>/dev/null || true; wait "$server" || true; }; rm -rf "$scratch"' EXIT
cp "$prefix/bin/gitea" "$scratch"
cat >"$scratch/app.ini" <<END
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $port
ROOT_URL = http://127.0.0.1:$port/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[service]
REQUIRE_SIGNIN_VIEW = true
[repository]
ENABLE_PUSH_CREATE_USER = true
DEFAULT_PUSH_CREATE_PRIVATE = true
[cron.update_checker]
ENABLED = false
END

gitea=(env HOME="$scratch" USER="$(id -un)" "$scratch/gitea" --work-path "$scratch" --config "$scratch/app.ini")
if [ "$(id -u)" = 0 ]; then # Gitea refuses to run as root
	chown -R nobody "$scratch"
	gitea[2]=USER=nobody
	gitea=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups env --chdir "$scratch" "${gitea[@]:1}")
fi

failed() {
	echo "test-gitea: Gitea did not start:" >&2
	cat "$scratch/output" >&2
	exit 1
}

password=password-of-the-test
{
	"${gitea[@]}" migrate &&
		"${gitea[@]}" admin user create --username tester --password "$password" --email tester@example.org --must-change-password=false
} >"$scratch/output" 2>&1 || failed
"${gitea[@]}" web >"$scratch/output" 2>&1 &
server=$!

deadline=$((SECONDS + 90))
until curl --silent --fail --noproxy '*' --max-time 2 --output /dev/null "http://127.0.0.1:$port/api/healthz"; do
	kill -0 "$server" 2>/dev/null && ((SECONDS < deadline)) || failed
	sleep 0.2
done

GITEA_TEST_URL="http://tester:$password@127.0.0.1:$port/tester" go test -count=1 -tags gitea -run Gitea ./sync/
