#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a small guest: who is billed for a pool's memory, and what a cgroup's limit does to it.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

CGROUP=/sys/fs/cgroup
MIB=1048576

tell() { put "$*" /proc/kpool_conditions; }
tell_from() { (put 0 "$CGROUP/$1/cgroup.procs" && shift && tell "$@"); }

# Each "hold" holds 4 MiB. A cgroup is charged in batches, so its count is good to about 1.
billed() { cat "$CGROUP/$1/memory.current"; }
billed_nothing() { [ "$(billed "$1")" -lt $((3 * MIB / 2)) ]; }

account_bills_the_callers_cgroup_until_the_free() {
	tell_from caller hold_objects 256
	billed_nothing caller || fail "$check: billed without __GFP_ACCOUNT"
	tell let_go
	for what in 'objects 256' 'objects 16384' 'arena 100' 'arena 20000'; do
		tell_from caller "hold_billed_$what"
		expect "$(billed caller)" -ge $((4 * MIB))
		tell let_go
		eventually billed_nothing caller
	done
}

# open_pool FLAGS [LIMIT]: a billed pool of the new cgroup "owner", with those further flags.
open_pool() {
	mkdir $CGROUP/owner
	put "${2-max}" $CGROUP/owner/memory.max
	tell_from owner open_billed_pool "$1"
}

close_pool() {
	tell close_billed_pool
	rmdir $CGROUP/owner
}

holds_for_owner() {
	tell_from caller "$@"
	expect "$(billed owner)" -ge $((4 * MIB))
	billed_nothing caller || fail "$check: '$*' has billed its caller"
	tell let_go
	put 1 $KPOOL/pools/billed/shrink
	eventually billed_nothing owner
}

# 256 bytes are small, 4096 have wide blocks, 12288 and 262144 are pages, and 8 MiB are vmalloc's.
billed_pool_bills_its_creator_whoever_allocates() {
	for flags in 0 1; do
		open_pool $flags
		for size in 256 4096 12288 262144 $((8 * MIB)); do
			holds_for_owner hold_objects $size
			holds_for_owner hold_billed_objects $size
		done
		holds_for_owner hold_arena 1024
		holds_for_owner hold_billed_arena 20000
		holds_for_owner hold_in_interrupts 512
		close_pool
	done
}

account_gets_no_block_of_its_own_in_a_billed_pool() {
	open_pool 0
	tell_from caller hold_billed_objects 256
	expect "$(pool_stat billed objects) $(pool_stat billed large_objects)" = '16384 0'
	close_pool
}

cgroups_limit_calls_the_handler_and_not_its_oom_killer() {
	for size in 1024 5000 16384 $((5 * MIB)); do
		open_pool 0 48M
		tell evict_when_full $size
		expect "$(pool_stat billed bytes_peak)" -le $((55 * MIB))
		expect "$(value max $CGROUP/owner/memory.events)" -gt 0
		expect "$(value oom $CGROUP/owner/memory.events)" = 0
		close_pool
	done
}

nothing_is_evicted_for_what_the_cgroup_could_never_hold() {
	open_pool 0 16M
	tell refuse_too_much $((7 * MIB))
	close_pool
}

reference_to_a_page_leaves_nothing_billed() {
	open_pool 0
	tell hold_objects 4096
	tell let_go_of_held_pages 1024
	eventually billed_nothing owner
	close_pool
}

# The pool's timer, which would hide the fault, fires after three seconds.
billed_pool_keeps_little_idle_under_its_cgroups_limit() {
	open_pool 0 16M
	tell hold_objects 262144
	tell let_go
	sleep 1
	expect "$(pool_stat billed bytes_held)" -le $MIB
	close_pool
}

billed_pool_works_on_with_its_cgroup_removed() {
	mkdir $CGROUP/parent
	put +memory $CGROUP/parent/cgroup.subtree_control
	mkdir $CGROUP/parent/owner
	tell_from parent/owner open_billed_pool 0
	tell hold_objects 256
	rmdir $CGROUP/parent/owner
	tell hold_objects 512
	expect "$(billed parent)" -ge $((8 * MIB))
	tell close_billed_pool
	eventually billed_nothing parent
	rmdir $CGROUP/parent
}

# The kernel's own caches keep some removed cgroups for a while.
few_cgroups_are_dying() { [ "$(value nr_dying_descendants $CGROUP/cgroup.stat)" -lt 20 ]; }

destroyed_pool_lets_its_cgroup_go() {
	for _ in $(seq 40); do
		open_pool 0
		close_pool
	done
	eventually few_cgroups_are_dying
}

insmod /kpool.ko
insmod /kpool_conditions.ko
mount -t cgroup2 cgroup $CGROUP
put +memory $CGROUP/cgroup.subtree_control
mkdir $CGROUP/caller
check billed_pool_works_on_with_its_cgroup_removed destroyed_pool_lets_its_cgroup_go \
	account_bills_the_callers_cgroup_until_the_free \
	billed_pool_bills_its_creator_whoever_allocates \
	account_gets_no_block_of_its_own_in_a_billed_pool \
	cgroups_limit_calls_the_handler_and_not_its_oom_killer \
	nothing_is_evicted_for_what_the_cgroup_could_never_hold \
	reference_to_a_page_leaves_nothing_billed \
	billed_pool_keeps_little_idle_under_its_cgroups_limit
rmmod kpool_conditions kpool
