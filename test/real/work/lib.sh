# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What the workloads share. Each gives a module real work, and checks the results. It stops at the
# first failure, and always leaves the module free to unload. It runs hundreds of times under
# emulation, so it starts few programs. FILES names the directory that files.sh prints.

set -e
PATH=${FILES-}/:/usr/sbin:/sbin:$PATH

# device PATH MODULE: without udev, nothing else loads a device's driver.
device() { [ -e "$1" ] || modprobe "$2"; }

# holds FILE PATTERN: its first line matches.
holds() {
	read -r line <"$1"
	# shellcheck disable=SC2254
	case $line in $2) ;; *) return 1 ;; esac
}

answers() { ping -q -c 1 -W 1 "$@" >/dev/null; }

# Print ip's commands for a veth pair, from "near" to "far" in the network namespace of that name.
link_to_far() {
	echo 'netns add far
		link add near up type veth peer name far netns far
		address add 192.0.2.1/24 dev near'
}

# remove_far [DEVICE]: remove as much of that as there is, and the device.
remove_far() {
	ip -force -batch - 2>/dev/null <<-END || true
		${1:+link del $1}
		link del near
		netns del far
	END
}

# mount_image TYPE [OPTION]: mount a fresh copy of TYPE.img at /tmp/mnt.
mount_image() {
	device /dev/ram0 brd
	dd if="$FILES/$1.img" of=/dev/ram0 bs=1M conv=fsync 2>/dev/null
	[ -d /tmp/mnt ] || mkdir /tmp/mnt
	trap 'cd /; umount /tmp/mnt 2>/dev/null || true' EXIT
	mount -t "$1" -o "${2:-rw}" /dev/ram0 /tmp/mnt
}
