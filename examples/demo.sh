#!/bin/sh
# Syncs a copy of the example handbook into a throwaway local Neo4j, changes the
# copy, and shows a fact being withdrawn.
set -eu

[ $# -eq 1 ] && [ -x "$1" ] || { echo "usage: $0 BINARY (or run: make demo)" >&2; exit 2; }
binary=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
examples=$(cd "$(dirname "$0")" && pwd)

# The demo must never write to a graph that the shell points at.
unset NEO4J_URI NEO4J_USERNAME NEO4J_PASSWORD NEO4J_DATABASE NEO4J_CA_FILE

work=$(mktemp -d)
cd "$work"
trap '"$binary" db stop --quiet; cd /; rm -rf "$work"' EXIT
trap 'exit 130' HUP INT PIPE TERM

say() { printf '\n# %s\n' "$1"; }

# run prints a command as a person would type it, and runs it.
run() {
	printf '$'
	for word; do
		case $word in *' '*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac
	done
	echo
	if [ "$1" = graph-sync ]; then
		shift
		"$binary" "$@"
	else
		"$@"
	fi
}

cp -R "$examples/handbook" .
cat >graph-sync.yaml <<'YAML'
sources: [{path: ./handbook}]
extract:
  rules:
    patterns: [{match: '\bZX-\d+\b', label: Batch}]
YAML

say "A handbook in Markdown, and one rule: ZX-41 and the like are batches."
run cat graph-sync.yaml

say "The first refresh starts a Neo4j and builds the graph. The second has nothing to do."
run graph-sync refresh
run graph-sync refresh

say "Every fact has a source."
run graph-sync why ZX-41

say "The recall is over, and its notice goes. So does all that only it said."
run rm handbook/guides/seal-recall.md
run graph-sync refresh

say "Batch ZX-41 is withdrawn."
run graph-sync why ZX-41
status=0
"$binary" show ZX-41 >/dev/null 2>&1 || status=$?
[ "$status" -eq 2 ] || { echo "demo: expected ZX-41 to be gone, but show exited $status" >&2; exit 1; }

say "The tag that the notice shared with other pages stays."
run graph-sync why safety

say "That was all. The demo now stops its Neo4j and removes its folder. Next: docs/tutorial.md"
