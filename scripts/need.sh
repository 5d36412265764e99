#!/usr/bin/env bash
# need.sh NAME...: say which of the named tools are missing, and install them with apt or Homebrew.
# Names: java java21 mvn cc tesseract python3 ssh micromamba chromium, or a program named like its package (git, curl).
set -euo pipefail

# Looks where graph-sync itself looks.
has_java() {
	local java version
	for java in "${JAVA_HOME:-/nonexistent}/bin/java" java /usr/lib/jvm/*/bin/java \
		{/opt/homebrew,/usr/local}/opt/openjdk*/bin/java /Library/Java/JavaVirtualMachines/*/Contents/Home/bin/java; do
		version=$("$java" -version 2>&1 | sed -n 's/.*version "\([0-9]*\).*/\1/p') || continue
		[ "${version:-0}" -ge "$1" ] && return
	done
	return 1
}

has() {
	case $1 in
	java) has_java 17 ;;
	java21) has_java 21 ;;
	# macOS has a stub for cc, and Debian can have a compiler without the C library's headers.
	cc) echo '#include <stdlib.h>' | "${CC:-cc}" -E - ;;
	# Debian ships Python without the means to make a virtual environment.
	python3) python3 -c 'import ensurepip, venv' ;;
	*) command -v "$1" ;;
	esac >/dev/null 2>&1
}

# Prints dependencies in the form of a Debian control file.
apt_packages() {
	case $1 in
	# No one version is in every distribution, and default-jre-headless is Java 11 on Ubuntu 22.04.
	java) echo 'openjdk-21-jre-headless | openjdk-17-jre-headless' ;;
	java21) echo openjdk-21-jre-headless ;;
	mvn) echo maven ;;
	ssh) echo openssh-client ;;
	cc) echo gcc, libc6-dev ;;
	tesseract) echo tesseract-ocr, tesseract-ocr-eng ;;
	python3) echo python3, python3-venv ;;
	*) echo "$1" ;;
	esac
}

brew_formula() {
	case $1 in
	java | java21) echo openjdk@21 ;;
	mvn) echo maven ;;
	python3) echo python ;;
	*) echo "$1" ;;
	esac
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_with_apt() {
	# One unreachable repository must not stop an installation that the others can serve.
	[ -n "${updated:-}" ] || as_root apt-get update -qq || true
	updated=1
	as_root env DEBIAN_FRONTEND=noninteractive apt-get satisfy -y -qq --no-install-recommends \
		-o DPkg::Lock::Timeout=300 "$(apt_packages "$1")"
}

install_tool() {
	if command -v apt-get >/dev/null; then
		install_with_apt "$1"
	elif [ "$1" = cc ] && [ "$(uname)" = Darwin ]; then
		xcode-select --install
	elif command -v brew >/dev/null; then
		brew install "$(brew_formula "$1")"
	else
		echo "neither apt nor Homebrew is here"
		return 1
	fi
}

for name; do
	has "$name" && continue
	echo "$name is missing or too old; installing it" >&2
	if ! { install_tool "$name" >&2 && has "$name"; }; then
		echo "$name could not be installed: install it yourself, put it on the PATH, and run this again" >&2
		exit 1
	fi
done
