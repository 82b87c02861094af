#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The first program in the guest of "kpool-sweep --vm", on the root that virtme-ng has mounted.
#
# It replaces virtme-ng's own, which needs udev. udev would open each device that a module makes,
# at a moment of its choosing, so that no two runs would allocate alike.

export PATH=/usr/sbin:/usr/bin:/sbin:/bin
dir=${0%/*}

# Without a cache, each program takes a quarter of a second to start under emulation.
if [ "${1-}" != cached ]; then
	mount -n -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose cached /run && cd /run &&
		mount -n --move . / && exec chroot . "$0" cached
	exit
fi

mount -n -t proc proc /proc
mount -n -t sysfs sys /sys
mount -n -t debugfs debugfs /sys/kernel/debug
mount -n -t cgroup2 cgroup2 /sys/fs/cgroup
mount -n -t tmpfs run /run
mount -n -t devtmpfs dev /dev
mkdir -p /dev/pts /dev/shm /run/lock /run/host-tmp /run/root/lib/modules
mount -n -t devpts pts /dev/pts
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
ip link set lo up

# /tmp can be written to, and still shows what the host has there.
mount -n --bind /tmp /run/host-tmp
mount -n -t tmpfs tmp /tmp
find /run/host-tmp -mindepth 1 -maxdepth 1 -exec ln -st /tmp {} +

# For a kernel that is not installed, virtme-ng says where its modules are.
if [ -n "${virtme_link_mods-}" ]; then
	ln -s "$virtme_link_mods" "/run/root/lib/modules/$(uname -r)"
	export MODPROBE_OPTIONS='-d /run/root'
	printf '#!/bin/sh\nexec %s -d /run/root "$@"\n' "$(command -v modprobe)" >/run/modprobe
	chmod +x /run/modprobe
	echo /run/modprobe >/proc/sys/kernel/modprobe
fi

for port in /sys/class/virtio-ports/*; do
	read -r name <"$port/name"
	case $name in
	virtme.stdin) exec <"/dev/${port##*/}" ;;
	virtme.stdout) exec >"/dev/${port##*/}" ;;
	esac
done
dmesg -C
echo ready
sh "$dir/runner" --runner "$dir"
# The host reads the runner's last words, and then ends the guest.
exec sleep 60
