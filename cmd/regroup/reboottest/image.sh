#!/bin/sh
# Makes the guest's disk and kernel in FOLDER, from this machine's Debian mirror. Needs root.
#   image.sh FOLDER
set -eu
out=$1
# shellcheck disable=SC1091 # the host's own
suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # apt's own variable
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $suite" | head -1)
[ -n "$mirror" ] || { echo "apt knows no Debian mirror for $suite. Run apt-get update, on Debian." >&2; exit 1; }

work=$(mktemp -d /var/tmp/regroup-guest.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT
cd "$work"
debootstrap --variant=minbase --include=systemd,systemd-sysv,libpam-systemd,dbus,dbus-user-session,tmux,procps "$suite" root "$mirror" >&2
rm -rf root/var/cache/apt/archives/*.deb root/var/lib/apt/lists/* root/usr/share/doc root/usr/share/locale

chroot root useradd --uid 1000 --create-home --shell /bin/bash tester
echo guest >root/etc/hostname
: >root/etc/resolv.conf
cat >root/etc/systemd/system/reboottest.service <<'END'
[Unit]
Description=The model mock, and the host's way in
# So it starts before the user's agents, and ends after them.
Before=user@1000.service

[Service]
ExecStart=/usr/local/bin/reboottest guest
StandardOutput=journal+console

[Install]
WantedBy=multi-user.target
END
chroot root systemctl --quiet enable reboottest.service
# Each costs seconds of emulation at every boot.
chroot root systemctl --quiet mask getty.target timers.target e2scrub_reap.service modprobe@.service systemd-modules-load.service \
	systemd-journal-flush.service systemd-random-seed.service systemd-binfmt.service systemd-sysctl.service systemd-sysusers.service \
	systemd-update-utmp.service systemd-update-utmp-runlevel.service systemd-tmpfiles-setup-dev.service systemd-remount-fs.service \
	dev-hugepages.mount dev-mqueue.mount sys-kernel-debug.mount sys-kernel-tracing.mount proc-sys-fs-binfmt_misc.automount
rm root/usr/lib/systemd/system-generators/*

# The cloud kernel has ext4 and NVMe built in, so it boots with no initrd and no modules.
apt-get -qq -o APT::Sandbox::User=root download "$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/.*Depends: \(linux-image-.*\)/\1/p' | head -1)"
dpkg-deb --fsys-tarfile ./*.deb | tar -x ./boot
install -m 644 boot/vmlinuz-* "$out/kernel"
mke2fs -q -t ext4 -E lazy_itable_init=0 -d root disk 2G
chmod 644 disk
mv disk "$out/disk"
