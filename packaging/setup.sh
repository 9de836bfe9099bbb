#!/bin/sh
# Installs what is missing, and nothing when all is there.
#   setup.sh system PACKAGE...     Debian packages; the only step that needs root
#   setup.sh npm FOLDER PACKAGE... npm packages, into a folder of their own
set -eu

system() {
	command -v dpkg-query >/dev/null || return 0 # docs/development.md lists what other systems need
	missing=
	for package; do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	echo "Installing:$missing"
	root=
	[ "$(id -u)" = 0 ] || root=sudo
	$root apt-get update -qq
	# shellcheck disable=SC2086 # a list of words
	$root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
}

node_packages() {
	folder=$1
	shift
	command -v npm >/dev/null || system nodejs npm
	[ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || return 0
	echo "Installing: $*"
	mkdir -p "$folder"
	npm install --no-audit --no-fund --loglevel=error --prefix "$folder" "$@"
	echo "$*" >"$folder/installed"
}

kind=$1
shift
case $kind in
system) system "$@" ;;
npm) node_packages "$@" ;;
esac
