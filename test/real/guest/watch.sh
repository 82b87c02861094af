# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Real work on watched modules gives no false leak or report.

# shellcheck source=test/real/guest/common.sh
. /common.sh

# show MODULE: leave what watching saw in the log.
show() { cat "$(pool_file "$1" calls)" "$(pool_file "$1" escapes)"; }

# works_watched MODULE CALLERS: a function that matches that expression must be seen to allocate.
works_watched() {
	load "$1" watched
	"/work/$1.sh"
	show "$1"
	grep -qE "$2" "$(pool_file "$1" calls)" || fail "$check: no call from $2"
	lacks __kpool_ "$(pool_file "$1" calls)"
	unload_cleanly "$1"
}

watched_overlay_is_clean() { works_watched overlay ovl_cache_entry_new; }
watched_bridge_is_clean() { works_watched bridge fdb_create; }
watched_snapshot_is_clean() { works_watched dm-snapshot snapshot_ctr; }

netpoll_of_a_bridge_port_is_an_escape() {
	load bridge watched
	log_through_a_bridge
	show bridge
	# Where __netpoll_free() ends in a jump to kfree(), its caller is the one on record.
	grep -qE '^ *1 +_*br_netpoll_[a-z]*\[bridge\] +(__netpoll_free|br_netpoll_)' \
		"$(pool_file bridge escapes)" || fail "$check: no such escape"
	remove_bridge
	unload_cleanly bridge '1 objects escaped from _*br_netpoll_'
	logged 'objects escaped from'
}

# An empty file needs no block, but its ACL does. So the copy fails just there, and overlayfs drops
# the last reference to an ACL that the kernel allocated. The other file fails on its data.
copy_up_of_an_acl_without_space_is_clean() {
	load overlay watched
	mkdir -p /lower /disk /merged
	mount -t tmpfs lower /lower
	touch /lower/empty
	seq 10000 >/lower/full
	for file in /lower/*; do
		/tool set-acl "$file"
	done
	touch /lower/first
	mke2fs -F -I 128 -m 0 /dev/ram2 512 >/dev/null
	mount -t ext2 -o acl,user_xattr /dev/ram2 /disk
	mkdir /disk/upper /disk/work
	mount -t overlay -o lowerdir=/lower,upperdir=/disk/upper,workdir=/disk/work overlay /merged
	# The first copy marks the upper directory, which takes a block too.
	touch /merged/first

	refused dd if=/dev/zero of=/disk/filler bs=1024
	for file in empty full; do
		refused touch /merged/$file
		grep -q 'No space' /tmp/refusal || fail "$check: $(cat /tmp/refusal)"
	done
	rm /disk/filler
	touch /merged/empty
	/tool has-acl /disk/upper/empty

	umount /merged /disk /lower
	show overlay
	unload_cleanly overlay
}

insmod /kpool.ko
check watched_overlay_is_clean copy_up_of_an_acl_without_space_is_clean watched_bridge_is_clean \
	netpoll_of_a_bridge_port_is_an_escape watched_snapshot_is_clean
rmmod kpool
