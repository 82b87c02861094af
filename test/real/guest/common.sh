# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What the guest scripts here share. Sourcing it loads the modules that the real ones need.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

# Those that are not here are built in.
for needed in exportfs llc stp tun dummy configfs brd dm-mod dm-bufio; do
	[ ! -e "/needed/$needed.ko" ] || insmod "/needed/$needed.ko"
done

# load MODULE MODE
load() { insmod "/$2/$1.ko"; }

# pool_file MODULE FILE
pool_file() { echo "$KPOOL/pools/$(echo "$1" | tr - _)/$2"; }

# unload_cleanly MODULE [REGEX]: its pool goes, and kpool has logged nothing during this check but
# lines that match REGEX.
unload_cleanly() {
	rmmod "$1"
	dmesg | sed -E "/${2:-^$}/d" >/tmp/log
	lacks 'kpool: ' /tmp/log
	expect ! -e "$(pool_file "$1" stats)"
}

# Have netconsole log through a bridge, whose port is a dummy that drops it all.
log_through_a_bridge() {
	ip link add port0 type dummy
	ip link add br0 type bridge
	brctl addif br0 port0
	ip link set port0 up
	ip link set br0 up
	insmod /needed/netconsole.ko netconsole=@192.0.2.1/br0,@192.0.2.2/
	logged 'network logging started'
	rmmod netconsole
}

remove_bridge() { ip link del br0 && ip link del port0; }

# Mount at /o/merged a directory of 1,000 entries, half of them from each layer.
mount_thousand() {
	mkdir -p /o
	mount -t tmpfs layers /o
	mkdir -p /o/lower/dir /o/upper/dir /o/work /o/merged
	/tool create /o/lower/dir/lower-file- 500
	/tool create /o/upper/dir/upper-file- 500
	mount -t overlay -o lowerdir=/o/lower,upperdir=/o/upper,workdir=/o/work overlay /o/merged
}

unmount_thousand() { umount /o/merged /o; }
