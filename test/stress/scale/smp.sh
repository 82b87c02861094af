#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# With four CPUs and 512 MiB, bound the memory that is idle or waits for RCU, and how long calls
# wait by the guest's clock. On one CPU, a grace period may take no time at all.
# shellcheck disable=SC2317 # judge calls them

# shellcheck source=test/stress/scale/figures.sh
. /figures.sh

MIB=1024 # the figures are in KiB

cache_destroy_waits_for_no_grace_period() {
	measure destroy kpool_cache 10 100
	observe destroy kmem_cache 10 100
	for row in 'destroy kpool_cache 10' 'destroy kpool_cache 100'; do
		at_least "$row" grace_us 1000
		at_most "$row" destroy_us $(($(figure "$row" grace_us) / 10))
	done
}

# waits_for_no_retired_pool KEY SLACK_US
waits_for_no_retired_pool() {
	measure retired pools 10 100
	within 200 "$2" 'retired pools 10' 'retired pools 100' "$1"
}

# A destroy waits for its own free by RCU: one to three grace periods of some 17 ms, by chance.
destroy_waits_for_no_retired_pool() { waits_for_no_retired_pool destroy_us 40000; }
create_waits_for_no_retired_pool() { waits_for_no_retired_pool create_us 5000; }

# keep_at_most VARIANT POOLS KIB. After three seconds, the pools' timers would hide a fault.
keep_at_most() {
	measure idle "$1" "$2"
	at_most "idle $1 $2" held_KiB "$3"
	at_most "idle $1 $2" after_ms 2000
}

# Beyond the bound, each pool may have 512 KiB on the lists of the one CPU that it has used.
pools_share_one_bound_on_idle_memory() {
	keep_at_most small_burst 16 $((64 * MIB + 16 * 512))
	keep_at_most large_burst 16 $((64 * MIB + 16 * 512))
}

lists_of_many_pools_are_bounded() {
	keep_at_most cycles 50 $((160 * MIB))
	keep_at_most cycles 500 $((160 * MIB))
}

# backlog_is_bounded VARIANT USUAL TENFOLD
backlog_is_bounded() {
	measure flood "$@"
	for row in "flood $1 $2" "flood $1 $3"; do
		at_most "$row" nulls 0
		at_most "$row" peak_KiB $((64 * MIB))
	done
}

frees_by_rcu_keep_up() {
	observe flood kfree_rcu 400000 4000000
	backlog_is_bounded free_rcu 400000 4000000
}

typesafe_accounted_frees_keep_up() { backlog_is_bounded typesafe 100000 1000000; }

taskset -p 1 $$ >/dev/null
judge cache_destroy_waits_for_no_grace_period \
	destroy_waits_for_no_retired_pool create_waits_for_no_retired_pool \
	pools_share_one_bound_on_idle_memory lists_of_many_pools_are_bounded \
	frees_by_rcu_keep_up typesafe_accounted_frees_keep_up
