#!/bin/sh
# Installs the files beside this script for one user, or removes them. It touches no data and no agent.
set -eu

usage() {
	echo "Usage: install.sh [--uninstall] [PREFIX]    PREFIX is ~/.local unless given" >&2
	exit 2
}

# The core comes first, so that a new tray never starts an old core.
files='bin/regroup bin/regroup-desktop share/man/man1/regroup.1.gz
share/bash-completion/completions/regroup share/zsh/site-functions/_regroup share/fish/vendor_completions.d/regroup.fish
share/applications/regroup.desktop share/icons/hicolor/256x256/apps/regroup.png share/icons/hicolor/scalable/apps/regroup.svg'

uninstall=false
[ "${1:-}" != --uninstall ] || { uninstall=true; shift; }
[ $# -le 1 ] || usage
prefix=${1:-$HOME/.local}
case $prefix in
-*) usage ;;
\~ | \~/*) prefix=$HOME${prefix#?} ;;
/*) ;;
*) prefix=$PWD/$prefix ;;
esac
from=$(dirname "$0")

if $uninstall; then
	for file in $files; do rm -f "${DESTDIR:-}$prefix/$file"; done
	echo "Removed Regroup from $prefix. Your data is kept, and your agents keep running."
	exit
fi

# A launcher's PATH may lack the prefix. Exec is unescaped twice: as a value, and as a command line.
desktop_entry() {
	grep -v '^Exec=' "$1"
	case $prefix in *%*) through='sh -c "exec \\"\\$0\\"" ' ;; *) through= ;; esac
	printf 'Exec=%s"%s"\n' "$through" "$(printf %s "$prefix/bin/regroup-desktop" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')"
}

[ -f "$from/bin/regroup" ] || { echo "install.sh: $from/bin/regroup is missing; run this from the unpacked archive" >&2; exit 1; }
for file in $files; do
	[ -f "$from/$file" ] || continue
	to=${DESTDIR:-}$prefix/$file
	mkdir -p "$(dirname "$to")"
	case $file in *.desktop) desktop_entry "$from/$file" ;; *) cat "$from/$file" ;; esac >"$to.new"
	case $file in bin/*) chmod 755 "$to.new" ;; *) chmod 644 "$to.new" ;; esac
	# By renaming, so that the hooks of running agents never meet half a program.
	mv -f "$to.new" "$to"
done
echo "Installed Regroup in $prefix. To start it at login: regroup autostart on"
case :$PATH: in *:"$prefix/bin":*) ;; *) echo "Add $prefix/bin to your PATH." ;; esac
PATH=$PATH:/opt/homebrew/bin command -v tmux >/dev/null || echo "Regroup needs tmux 3.1 or newer: sudo apt install tmux, or brew install tmux"
