#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a small guest with two CPUs: memory pressure, hotplug and hardening.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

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
	hardened_usercopy_accepts_pool_and_arena_memory objects_passed_between_cpus_stay_flat \
	nofs_and_atomic_callers_pass_a_sleeping_refill \
	memalloc_gets_the_reserves_before_reclaim_or_the_handler \
	exhaustion_gives_null_and_then_recovers \
	full_machine_calls_the_handler_and_not_the_oom_killer consumers_shrinker_may_shrink_the_pool
rmmod kpool_conditions kpool
