#!/bin/sh
# Makes one package in the folder OUT from programs that are already built.
#
#   pack.sh FORMAT SYSTEM-ARCH OUT CORE [DESKTOP]
#
# FORMAT is tree (what install.sh installs), tar, deb, rpm, app (macOS), zip or setup (Windows).
# With no DESKTOP the package is regroup-core. NATIVE_CORE names a core that runs here, if CORE does not.
set -eu
umask 022

format=$1 platform=$2 core=$4 desktop=${5:-}
mkdir -p "$3"
out=$(cd "$3" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
icons=$here/../assets/icons
arch=${platform#*-}
version=${VERSION:-$(sed -n 's/^var Version = "\(.*\)"/\1/p' "$here/../app/api/protocol.go")}
# Package managers sort 1.0~rc1 before 1.0.
sortable=$(echo "$version" | tr - '~')
summary='Brings teams of coding agents back after a reboot'
if [ -n "$desktop" ]; then
	name=regroup other=regroup-core about='The tray, the window and the command line.'
else
	name=regroup-core other=regroup about='The command line and the watcher alone, for servers.'
fi
base=$name-$version-$platform
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# put MODE FILE writes its input to a new file.
put() { mkdir -p "$(dirname "$2")" && cat >"$2" && chmod "$1" "$2"; }

# printed FILE ARGS... keeps what the core prints.
printed() {
	file=$1
	shift
	"${NATIVE_CORE:-$core}" "$@" >"$work/printed"
	put 644 "$file" <"$work/printed"
}

# tree PREFIX [ZSH-FOLDER]
tree() {
	put 755 "$1/bin/regroup" <"$core"
	printed "$1/share/bash-completion/completions/regroup" completion bash
	printed "$1/share/zsh/${2:-site-functions}/_regroup" completion zsh
	printed "$1/share/fish/vendor_completions.d/regroup.fish" completion fish
	printed "$1/share/man/man1/regroup.1" manpage
	gzip -9nf "$1/share/man/man1/regroup.1"
	[ -n "$desktop" ] || return 0
	put 755 "$1/bin/regroup-desktop" <"$desktop"
	[ "${platform%-*}" = linux ] || return 0
	put 644 "$1/share/applications/regroup.desktop" <"$here/linux/regroup.desktop"
	put 644 "$1/share/icons/hicolor/256x256/apps/regroup.png" <"$icons/app.png"
	put 644 "$1/share/icons/hicolor/scalable/apps/regroup.svg" <"$icons/app.svg"
}

installable() {
	tree "$1"
	put 755 "$1/install.sh" <"$here/install.sh"
}

# No package has a script: installing, upgrading or removing one starts and ends nothing.
system_tree() {
	tree "$work/root/usr" "$1"
	put 644 "$work/root/usr/lib/systemd/user/regroup.service" <"$here/linux/regroup.service"
}

pack_tree() { installable "$out"; }

pack_tar() {
	installable "$work/$base"
	tar -C "$work" -czf "$out/$base.tar.gz" "$base"
}

pack_deb() {
	system_tree vendor-completions
	depends='tmux (>= 3.1)' recommends=git
	if [ -n "$desktop" ]; then
		libc=$(objdump -T "$desktop" | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -1)
		depends="$depends, libc6 (>= $libc), libgl1, libx11-6, libxcursor1, libxi6, libxinerama1, libxrandr2, libxxf86vm1"
		recommends="$recommends, fonts-noto-cjk"
	fi
	size=$(du -sk "$work/root" | cut -f1)
	put 644 "$work/root/DEBIAN/control" <<-END
		Package: $name
		Version: $sortable
		Architecture: $arch
		Maintainer: The Regroup project
		Section: devel
		Priority: optional
		Installed-Size: $size
		Depends: $depends
		Recommends: $recommends
		Conflicts: $other
		Replaces: $other
		Description: $summary
		 $about
	END
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$work/root" "$out/$base.deb" >/dev/null
}

pack_rpm() {
	system_tree site-functions
	requires='tmux >= 3.1'
	# rpm finds the libraries that are linked. The window loads these as it starts.
	[ -z "$desktop" ] || for library in Xcursor.so.1 Xi.so.6 Xinerama.so.1 Xrandr.so.2; do
		requires="$requires, lib$library()(64bit)"
	done
	cat >"$work/spec" <<-END
		Name: $name
		Version: $sortable
		Release: 1
		Summary: $summary
		License: unspecified
		Requires: $requires
		Recommends: git
		Conflicts: $other
		%description
		$about
		%install
		cp -a "$work/root/." "%{buildroot}"
		%files
		%defattr(-,root,root)
		$(cd "$work/root" && find . -type f | cut -c2-)
	END
	rpmbuild -bb --quiet --target "$(echo "$arch" | sed 's/amd64/x86_64/; s/arm64/aarch64/')-linux" \
		-D "_topdir $work/rpm" -D "_tmppath $work" -D "_dbpath $work/db" -D "_rpmdir $out" -D "_rpmfilename $base.rpm" -D '_buildhost regroup' \
		-D '_binary_payload w6.gzdio' -D '_build_id_links none' -D '__os_install_post %{nil}' -D 'debug_package %{nil}' "$work/spec" >/dev/null
}

big_endian() {
	for bits in 24 16 8 0; do printf %b "\\0$(printf %o $(($1 >> bits & 255)))"; done
}

pack_app() {
	app=$work/Regroup.app/Contents
	put 755 "$app/MacOS/regroup" <"$core"
	put 755 "$app/MacOS/regroup-desktop" <"$desktop"
	sed "s/@VERSION@/${version%%-*}/" "$here/macos/Info.plist" | put 644 "$app/Info.plist"
	# An icon file may be one PNG of 256 pixels behind two headers.
	size=$(wc -c <"$icons/app.png")
	{ printf icns; big_endian $((size + 16)); printf ic08; big_endian $((size + 8)); cat "$icons/app.png"; } | put 644 "$app/Resources/regroup.icns"
	[ "$(uname)" != Darwin ] || codesign --force --deep --sign - "$work/Regroup.app"
	zipped Regroup.app
}

zipped() {
	rm -f "$out/$base.zip"
	(cd "$work" && zip -qr "$out/$base.zip" "$1")
}

# On Windows, CORE is the Linux core that the desktop carries into WSL.
windows_tree() {
	put 755 "$work/Regroup/regroup-desktop.exe" <"$desktop"
	put 755 "$work/Regroup/regroup-linux" <"$core"
}

pack_zip() {
	windows_tree
	zipped Regroup
}

pack_setup() {
	windows_tree
	makensis -V2 -DVERSION="$version" -DFROM="$work/Regroup" -DICON="$icons/app.ico" -DOUT="$out/$base-setup.exe" "$here/windows/setup.nsi"
}

"pack_$format"
