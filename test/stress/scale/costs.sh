#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# On one CPU, compare a little work with ten times as much, in instructions and in bytes.
# shellcheck disable=SC2317 # judge calls them

# shellcheck source=test/stress/scale/figures.sh
. /figures.sh

meter_counts_instructions_and_not_sleep() {
	measure meter spin 1500
	measure meter sleep 100000
	for key in own all; do
		at_least 'meter spin 1500' $key 1490000
		at_most 'meter spin 1500' $key 1600000
		at_most 'meter sleep 100000' $key 1000000
	done
}

# stays_flat KIND FIRST USUAL TENFOLD. The slack is for figures of a few instructions.
stays_flat() {
	measure live "$@"
	within 125 2 "live $1 $2" "live $1 $3" alloc free bytes
	within 125 2 "live $1 $2" "live $1 $4" alloc free bytes
	within 125 2 "live $1 $3" "live $1 $4" alloc free bytes
}

small_objects_cost_as_the_first() { stays_flat small 10000 100000 1000000; }
typed_objects_cost_as_the_first() { stays_flat typed 10000 100000 1000000; }
large_objects_cost_as_the_first() { stays_flat large 1000 5000 50000; }
debug_objects_cost_as_the_first() { stays_flat debug 1000 10000 100000; }
arena_objects_cost_as_the_first() { stays_flat arena 10000 100000 1000000; }
shared_arena_objects_cost_as_the_first() { stays_flat shared 10000 100000 1000000; }

accounted_objects_cost_as_the_first() {
	observe live kmalloc 1000 100000 1000000
	stays_flat accounted 1000 100000 1000000
}

cost_per_operation_stays_flat() {
	measure churn mixed 100000 1000000
	within 125 0 'churn mixed 100000' 'churn mixed 1000000' fill replace free
}

memory_grows_in_proportion() {
	measure churn mixed 100000 1000000
	within 1050 0 'churn mixed 100000' 'churn mixed 1000000' held
	at_most 'churn mixed 1000000' held $(($(figure 'churn mixed 1000000' asked) * 23 / 20))
}

# The larger pool has 245,760 more blocks, so a walk of them would pass this margin many times.
interrupts_off_time_does_not_grow() {
	measure timer planted 100000
	measure gaps pool 64 1024
	observe gaps bare 64 1024
	at_least 'timer planted 100000' seen 90000
	within 100 25000 'gaps pool 64' 'gaps pool 1024' stats shrink frees
}

# Between 100 and 1,000, the cost of a create, and of what a destroy leaves to workers, takes one
# step up and then stays level. So a third count tells such a step from growth.
creates_stay_cheap() {
	measure names "$1" 100 1000 10000
	for names in 100 1000 10000; do
		at_most "names $1 $names" last_create 299999
	done
	within 125 0 "names $1 1000" "names $1 10000" last_create
}

destroys_stay_flat() {
	measure names "$1" 100 1000 10000
	within 125 0 "names $1 100" "names $1 1000" first_destroy
	within 200 0 "names $1 100" "names $1 1000" destroy
	within 125 0 "names $1 1000" "names $1 10000" first_destroy destroy
}

creating_pools_of_one_name_stays_cheap() { creates_stay_cheap pools; }
destroying_pools_of_one_name_stays_flat() { destroys_stay_flat pools; }
creating_caches_of_one_name_stays_cheap() { creates_stay_cheap caches; }
destroying_caches_of_one_name_stays_flat() { destroys_stay_flat caches; }

ignores_retired_pools() {
	measure retired pools 10 100
	within 125 0 'retired pools 10' 'retired pools 100' "$1"
}

retired_pools_do_not_slow_a_destroy() { ignores_retired_pools destroy; }
retired_pools_do_not_slow_a_create() { ignores_retired_pools create; }

limit_ignores_caches() {
	measure limit "$1" 0 1000 10000
	for caches in 1000 10000; do
		within 200 0 "limit $1 0" "limit $1 $caches" one_size many_sizes
	done
}

unused_caches_do_not_slow_the_limit() { limit_ignores_caches never_used; }
emptied_caches_do_not_slow_the_limit() { limit_ignores_caches emptied; }

destroyed_caches_do_not_slow_a_destroy() {
	measure destroy kpool_cache 10 100
	observe destroy kmem_cache 10 100
	within 125 0 'destroy kpool_cache 10' 'destroy kpool_cache 100' destroy
}

settings='unlimited roomy tight full'
zeroing_settings='unlimited_zero roomy_zero tight_zero full_zero'

realloc_copies_at_most_eight_times_the_size() {
	for setting in $settings $zeroing_settings; do
		measure realloc "$setting" 400 4000
		for kib in 400 4000; do
			at_most "realloc $setting $kib" grow_KiB $((8 * kib))
			at_most "realloc $setting $kib" shrink_KiB $((8 * kib))
		done
	done
}

# A step's share of the copies varies by up to two, with how long ago the last move was.
steps_stay_flat() {
	for setting in $1; do
		measure realloc "$setting" 400 4000
		within 200 0 "realloc $setting 400" "realloc $setting 4000" grow shrink
	done
}

realloc_steps_stay_flat() { steps_stay_flat "$settings"; }
zeroing_realloc_steps_stay_flat() { steps_stay_flat "$zeroing_settings"; }

realloc_by_turns_does_not_copy_each_time() {
	for setting in $settings; do
		measure turns "$setting" 256 2048
		at_most "turns $setting 256" moves 4
		at_most "turns $setting 2048" moves 4
	done
}

judge meter_counts_instructions_and_not_sleep \
	small_objects_cost_as_the_first typed_objects_cost_as_the_first \
	large_objects_cost_as_the_first debug_objects_cost_as_the_first \
	arena_objects_cost_as_the_first shared_arena_objects_cost_as_the_first \
	accounted_objects_cost_as_the_first \
	cost_per_operation_stays_flat memory_grows_in_proportion interrupts_off_time_does_not_grow \
	creating_pools_of_one_name_stays_cheap destroying_pools_of_one_name_stays_flat \
	creating_caches_of_one_name_stays_cheap destroying_caches_of_one_name_stays_flat \
	retired_pools_do_not_slow_a_destroy retired_pools_do_not_slow_a_create \
	unused_caches_do_not_slow_the_limit emptied_caches_do_not_slow_the_limit \
	destroyed_caches_do_not_slow_a_destroy \
	realloc_copies_at_most_eight_times_the_size realloc_steps_stay_flat \
	zeroing_realloc_steps_stay_flat realloc_by_turns_does_not_copy_each_time
