#!/usr/bin/env bash
# Runs the RealModel tests against real model servers on loopback.
#
#   scripts/test-model.sh [ollama|llama.cpp]
#
# Needs micromamba, python3 and curl. The servers and two tiny models are
# installed once into the user's cache. PACKAGES names the Go packages to test.
set -euo pipefail

server=${1:-ollama}
case $server in
ollama | llama.cpp) ;;
*)
	echo "usage: $0 [ollama|llama.cpp]" >&2
	exit 2
	;;
esac
for tool in micromamba python3 curl go; do
	if ! command -v "$tool" >/dev/null; then
		echo "$0 needs $tool: install it and run again" >&2
		exit 1
	fi
done

cd "$(dirname "$0")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/graph-sync/model-test
context=1024
logs=$(mktemp -d)
pids=()
mkdir -p "$cache/home"

stop_servers() {
	for pid in ${pids[@]+"${pids[@]}"}; do
		kill "$pid" 2>/dev/null || true
		wait "$pid" 2>/dev/null || true
	done
	pids=()
}

finish() {
	local status=$?
	stop_servers
	if [ "$status" -ne 0 ]; then
		tail -n 20 "$logs"/*.log >&2 2>/dev/null || true
	fi
	rm -rf "$logs"
}
trap finish EXIT
trap 'exit 130' INT TERM

free_port() {
	python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# serve NAME HEALTH_URL COMMAND... starts a server and waits until it answers.
serve() {
	local name=$1 health=$2
	shift 2
	"$@" >"$logs/$name.log" 2>&1 &
	local pid=$!
	pids+=("$pid")
	for _ in $(seq 240); do
		if curl -sf --noproxy '*' -o /dev/null "$health"; then return; fi
		if ! kill -0 "$pid" 2>/dev/null; then break; fi
		sleep 0.5
	done
	echo "the $name server did not start" >&2
	exit 1
}

# Each step leaves a mark when whole, so an interrupted one is repeated.
conda_install() {
	if [ ! -e "$cache/$1.done" ]; then
		rm -rf "${cache:?}/$1"
		micromamba create -q -y -p "$cache/$1" --override-channels -c conda-forge "$2"
		touch "$cache/$1.done"
	fi
}

# Ollama keeps its key and its models under HOME.
ollama() { HOME=$cache/home "$cache/ollama-0.24.0/bin/ollama" "$@"; }

start_ollama() {
	conda_install ollama-0.24.0 'ollama=0.24.0=cpu*'
	OLLAMA_HOST=127.0.0.1:$(free_port)
	export OLLAMA_HOST OLLAMA_MODELS=$cache/home/models
	serve ollama "http://$OLLAMA_HOST/" env HOME="$cache/home" OLLAMA_NO_CLOUD=1 OLLAMA_CONTEXT_LENGTH=$context \
		"$cache/ollama-0.24.0/bin/ollama" serve
}

# Ollama converts the weights for both servers: llama.cpp's package has no converter.
import_models() {
	local work=$cache/import
	rm -rf "$work"
	python3 -m venv "$work/venv"
	"$work/venv/bin/pip" install -q --disable-pip-version-check huggingface_hub
	HF_HUB_DISABLE_TELEMETRY=1 "$work/venv/bin/python" - "$work" <<'PYTHON'
import json
import shutil
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

work = Path(sys.argv[1])
models = {"chat": "HuggingFaceTB/SmolLM2-135M-Instruct", "embed": "sentence-transformers/all-MiniLM-L6-v2"}
for name, repository in models.items():
    snapshot_download(repository, local_dir=work / name, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    (work / f"{name}.Modelfile").write_text(f"FROM ./{name}\nPARAMETER num_thread 1\n")

# Ollama cannot open 1_Pooling/config.json, so its setting moves to the top folder.
shutil.rmtree(work / "embed/1_Pooling")
modules, config = work / "embed/modules.json", work / "embed/config.json"
modules.write_text(modules.read_text().replace('"1_Pooling"', '"."'))
config.write_text(json.dumps({**json.loads(config.read_text()), "pooling_mode_mean_tokens": True}))
PYTHON
	for name in chat embed; do
		(cd "$work" && ollama create "$name" -f "$name.Modelfile") >"$logs/import-$name.log" 2>&1
		ln -sf "$(ollama show --modelfile "$name" | sed -n 's/^FROM //p')" "$cache/$name.gguf"
	done
	rm -rf "$work"
	touch "$cache/models.done"
}

if [ "$server" = ollama ] || [ ! -e "$cache/models.done" ]; then start_ollama; fi
if [ ! -e "$cache/models.done" ]; then import_models; fi

if [ "$server" = ollama ]; then
	chat=$OLLAMA_HOST embed=$OLLAMA_HOST
else
	stop_servers
	conda_install llama.cpp-9222 'llama.cpp=9222=cpu*'
	llama=("$cache/llama.cpp-9222/bin/llama-server" --host 127.0.0.1 -t 1 -np 1 --offline)
	chat=127.0.0.1:$(free_port)
	serve chat "http://$chat/health" "${llama[@]}" --port "${chat#*:}" -m "$cache/chat.gguf" -c $context --chat-template chatml
	embed=127.0.0.1:$(free_port)
	serve embed "http://$embed/health" "${llama[@]}" --port "${embed#*:}" -m "$cache/embed.gguf" -c 512 --embeddings
fi

export MODEL_TEST_CHAT_URL=http://$chat/v1 MODEL_TEST_CHAT_MODEL=chat
export MODEL_TEST_EMBED_URL=http://$embed/v1 MODEL_TEST_EMBED_MODEL=embed
read -ra packages <<<"${PACKAGES:-./internal/model/ ./sync/}"
go test -tags model -run RealModel -count 1 -p 1 -timeout 20m -v "${packages[@]}"
