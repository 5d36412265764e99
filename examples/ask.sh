#!/bin/sh
# The smallest MCP client: it starts `graph-sync mcp` as an assistant does, calls the tool search, and prints the reply.
# Usage: ask.sh QUESTION
set -eu

query=$(printf '%s' "${1:?give a question}" | sed 's/["\\]/\\&/g')
pipes=$(mktemp -d)
trap 'rm -r "$pipes"' EXIT
mkfifo "$pipes/requests" "$pipes/replies"

# The server stops when its input ends, so that stays open until the reply has come.
graph-sync mcp <"$pipes/requests" >"$pipes/replies" &
exec 3>"$pipes/requests" 4<"$pipes/replies"
send() { printf '{"jsonrpc": "2.0", %s}\n' "$1" >&3; }

send '"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "ask.sh", "version": "1"}}'
read -r reply <&4
send '"method": "notifications/initialized"'
send '"id": 2, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "'"$query"'", "limit": 1}}'
read -r reply <&4
printf '%s\n' "$reply"

exec 3>&-
wait $!
