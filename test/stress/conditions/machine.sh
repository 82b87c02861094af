#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a small guest with two CPUs: memory pressure, hotplug, cgroups and hardening.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

CGROUP=/sys/fs/cgroup
MIB=1048576

tell() { put "$*" /proc/kpool_conditions; }

# on CPU COMMAND
on() { taskset $((1 << $1)) sh -c "echo $2 >/proc/kpool_conditions"; }

stat() { pool_stat conditions "$1"; }

holds_nothing() { [ "$(stat bytes_held)" = 0 ]; }

drop_caches_takes_an_emptied_pool_to_zero() {
	on 0 'hold_mixture 500'
	on 1 'hold_mixture 500'
	on 1 let_go
	expect "$(stat objects)" = 0
	expect "$(stat bytes_held)" -gt 0
	put 2 /proc/sys/vm/drop_caches
	eventually holds_nothing
}

an_offline_cpu_loses_nothing() {
	on 1 'hold_mixture 500'
	put 0 /sys/devices/system/cpu/cpu1/online
	tell check
	expect "$(stat objects)" = 500
	tell let_go
	put 1 $KPOOL/pools/conditions/shrink
	expect "$(stat bytes_held)" = 0
	put 1 /sys/devices/system/cpu/cpu1/online
	on 1 'hold_mixture 500'
	tell let_go
	tell check
}

# Each command holds 4 MiB. A cgroup is charged in batches, so its count is good to about 1.
in_cgroup() { (put 0 $CGROUP/caller/cgroup.procs && tell "$@"); }
billed() { cat $CGROUP/caller/memory.current; }
billed_nothing() { [ "$(billed)" -lt $((3 * MIB / 2)) ]; }

account_bills_the_callers_cgroup_until_the_free() {
	mount -t cgroup2 cgroup $CGROUP
	put +memory $CGROUP/cgroup.subtree_control
	mkdir $CGROUP/caller
	in_cgroup hold_objects 256
	billed_nothing || fail "$check: billed without __GFP_ACCOUNT"
	tell let_go
	for what in 'objects 256' 'objects 16384' 'arena 100' 'arena 20000'; do
		in_cgroup "hold_billed_$what"
		expect "$(billed)" -ge $((4 * MIB))
		tell let_go
		eventually billed_nothing
	done
	rmdir $CGROUP/caller
	umount $CGROUP
}

hardened_usercopy_accepts_pool_and_arena_memory() {
	grep -qw usercopy_abort /proc/kallsyms || fail "$check: the kernel is not hardened"
	tell copy_with_user
}

objects_passed_between_cpus_stay_flat() { tell pass_between_cpus "${PASSED:-10000000}"; }

nofs_and_atomic_callers_pass_a_sleeping_refill() { tell pass_a_sleeper; }

exhaustion_gives_null_and_then_recovers() { tell run_out; }

memalloc_gets_the_reserves_before_reclaim_or_the_handler() {
	for size in 512 3000 8192; do tell use_reserves $size; done
}

# A small object, one from kmalloc, a run of pages, and vmalloc memory.
full_machine_calls_the_handler_and_not_the_oom_killer() {
	for size in 1024 5000 16384 $((5 * MIB)); do tell evict_when_full $size; done
}

consumers_shrinker_may_shrink_the_pool() { tell shrink_when_full 2048; }

insmod /kpool.ko
insmod /kpool_conditions.ko
check drop_caches_takes_an_emptied_pool_to_zero an_offline_cpu_loses_nothing \
	account_bills_the_callers_cgroup_until_the_free \
	hardened_usercopy_accepts_pool_and_arena_memory objects_passed_between_cpus_stay_flat \
	nofs_and_atomic_callers_pass_a_sleeping_refill \
	memalloc_gets_the_reserves_before_reclaim_or_the_handler \
	exhaustion_gives_null_and_then_recovers \
	full_machine_calls_the_handler_and_not_the_oom_killer consumers_shrinker_may_shrink_the_pool
rmmod kpool_conditions kpool
