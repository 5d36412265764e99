#!/usr/bin/env bash
# tool.sh NAME [ARGUMENT...]: run a development tool from the PATH, or else install a pinned one in the user's cache.
set -euo pipefail

name=$1
shift
tools=${XDG_CACHE_HOME:-$HOME/.cache}/graph-sync/tools
PATH=$PATH:$tools/bin:$tools/python/bin:$tools/$name/bin

# conda-forge's build arrives in seconds; compiling takes minutes.
install_go_tool() {
	local module=$1 version=$2
	if command -v micromamba >/dev/null; then
		micromamba create -q -y -p "$tools/$name" --override-channels -c conda-forge "$name=$version" && return
	fi
	GOBIN=$tools/bin go install "$module@v$version"
}

install_python_tools() {
	"$(dirname "$0")/need.sh" python3
	python3 -m venv "$tools/python"
	"$tools/python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

if ! command -v "$name" >/dev/null; then
	echo "$name is missing; installing it in $tools" >&2
	case $name in
	golangci-lint) install_go_tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint 2.12.2 ;;
	goreleaser) install_go_tool github.com/goreleaser/goreleaser/v2 2.11.2 ;;
	ruff | mypy) install_python_tools ruff==0.17.8 mypy==2.5.0 ;;
	*) echo "tool.sh does not know $name" && exit 2 ;;
	esac >&2
fi
exec "$name" "$@"
