#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# work.sh MODULE: give it real work, and check the results. This stops at the first failure, and
# always leaves the module free to unload.

set -e

overlay() {
	trap 'cd /; umount /o/merged 2>/dev/null || true; umount /o' EXIT
	mkdir -p /o
	mount -t tmpfs layers /o
	cd /o
	mkdir -p top/dir bottom/dir bottom/moved bottom/gone upper work merged
	echo old >bottom/dir/file
	touch top/dir/acl top/dir/hidden bottom/gone/file
	ln -s file bottom/dir/link
	/tool set-acl top/dir/acl
	mount -t overlay -o lowerdir=top:bottom,upperdir=upper,workdir=work \
		-o redirect_dir=on,index=on overlay merged

	cd merged
	/tool list dir 4 0
	echo new >>dir/file
	[ "$(cat dir/link)" = "$(printf 'old\nnew')" ]
	chmod 660 dir/acl
	/tool has-acl ../upper/dir/acl
	ln dir/file second
	mv moved dir
	rm -r dir/hidden gone
	/tool list dir 4 0
	[ "$(cat ../bottom/dir/file)" = old ]
}

bridge() {
	trap 'ip link del br0 2>/dev/null || true; ip link del port0' EXIT
	ip link add port0 type dummy
	ip link add br0 type bridge
	ip link set port0 up
	brctl addif br0 port0
	ip link set br0 up
	/tool learn br0 20 1 >/dev/null
	echo 1 >/sys/class/net/br0/bridge/stp_state
	brctl delif br0 port0
}

# Whatever the first word on a device is, past the page cache.
word_on() { dd if="$1" bs=4096 count=1 iflag=direct 2>/dev/null | head -n 1; }
write_word() { echo "$1" | dd of="$2" bs=4096 conv=sync,fsync 2>/dev/null; }

snapshot() {
	trap '/tool dm-remove origin 2>/dev/null || true; /tool dm-remove snap' EXIT
	write_word old /dev/ram0
	dd if=/dev/zero of=/dev/ram1 bs=4096 count=2 conv=fsync 2>/dev/null
	/tool dm-create snap 2048 snapshot '/dev/ram0 /dev/ram1 P 8'
	/tool dm-create origin 2048 snapshot-origin /dev/ram0
	write_word new /dev/mapper/origin
	[ "$(word_on /dev/mapper/origin)" = new ]

	# A persistent snapshot reads its exceptions back.
	/tool dm-remove snap
	/tool dm-create snap 2048 snapshot '/dev/ram0 /dev/ram1 P 8'
	[ "$(word_on /dev/mapper/snap)" = old ]

	/tool dm-remove snap
	/tool dm-create snap 2048 snapshot '/dev/ram0 /dev/ram1 N 8'
	/tool overwrite /dev/mapper/snap 8 0
	[ "$(word_on /dev/mapper/origin)" = new ]
}

"${1#dm-}"
