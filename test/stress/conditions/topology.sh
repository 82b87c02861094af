#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a guest with four CPUs. Node 0 has CPUs 0 and 1, node 1 has CPU 2, which is isolated, and
# node 2 has CPU 3 and no memory. In the end a pool loses all but CPU 0.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

CGROUP=/sys/fs/cgroup
TRACING=/sys/kernel/tracing
# Twice as long as a pool keeps what it caches.
WATCH_SECONDS=6

# on CPU COMMAND
on() { taskset $((1 << $1)) sh -c "echo $2 >/proc/kpool_conditions"; }

cpuset_keeps_memory_off_the_cpus_own_node() {
	mount -t cgroup2 cgroup $CGROUP
	put +cpuset $CGROUP/cgroup.subtree_control
	mkdir $CGROUP/far
	put 1 $CGROUP/far/cpuset.mems
	(put 0 $CGROUP/far/cgroup.procs && on 0 'expect_memory_on 1')
	rmdir $CGROUP/far
	umount $CGROUP
	on 0 'expect_memory_on 0'
}

bind_policy_keeps_memory_off_the_cpus_own_node() { on 0 'expect_memory_when_bound_to 1'; }

thisnode_succeeds_on_a_cpu_whose_node_has_no_memory() { on 3 ask_for_this_node; }

# wakes CPU: how often it has run kpool's works, or been interrupted by kpool. Those that come
# together count once.
wakes() {
	sed -En 's/.* ([0-9.]+): (workqueue_execute_start|csd_function_entry): .*\[kpool\].*/\1/p' \
		"$TRACING/per_cpu/cpu$1/trace" |
		awk '{ n += NR == 1 || $1 - last > 0.5; last = $1 } END { print n + 0 }'
}

# queued CPU: how many of kpool's works it has queued, as a timer that fires there does.
queued() { grep -c 'workqueue_queue_work: .*\[kpool\]' "$TRACING/per_cpu/cpu$1/trace" || true; }

forget_works() { : >$TRACING/trace; }

# Have a CPU cache objects and pages, in a pool that holds more than 2 MiB.
work_on() {
	on "$1" 'hold_objects 256'
	on "$1" 'hold_mixture 500'
	refused keeps_2m
}

let_go_and_shrink() {
	put let_go /proc/kpool_conditions
	put 1 $KPOOL/pools/conditions/shrink
	expect "$(pool_stat conditions bytes_held)" = 0
}

idle_cpu_is_woken_at_most_once_after_its_last_use() {
	work_on 1
	forget_works
	sleep $WATCH_SECONDS
	expect "$(wakes 1)" -le 1
	expect "$(wakes 3)" -le 1
	let_go_and_shrink
}

isolated_cpu_is_disturbed_only_by_a_shrink() {
	expect "$(cat /sys/devices/system/cpu/isolated)" = 2
	forget_works
	work_on 2
	queued_in_use=$(queued 2)
	sleep $WATCH_SECONDS
	expect "$(wakes 2)" = 0
	expect "$(queued 2)" = "$queued_in_use"
	let_go_and_shrink
	expect "$(wakes 2)" -ge 1
}

keeps_2m() { [ "$(pool_stat conditions bytes_held)" -le 2097152 ]; }

# use COMMAND: hold more than 2 MiB, let it go, and see the pool give it back.
use() {
	put "$1" /proc/kpool_conditions
	refused keeps_2m
	put let_go /proc/kpool_conditions
	eventually keeps_2m
}

idle_arena_blocks_follow_the_cpus_that_are_left() { use 'hold_arena 100'; }

pages_that_a_cpu_keeps_count_too() {
	put 1 $KPOOL/pools/conditions/shrink
	use 'hold_arena 2097152'
	sleep 2 # let the pool's trim end, which leaves its timer off
	put 'hold_mixture 0' /proc/kpool_conditions
	put let_go /proc/kpool_conditions
	eventually keeps_2m
}

insmod /kpool.ko
insmod /kpool_conditions.ko
taskset -p 1 $$ >/dev/null
check cpuset_keeps_memory_off_the_cpus_own_node bind_policy_keeps_memory_off_the_cpus_own_node \
	thisnode_succeeds_on_a_cpu_whose_node_has_no_memory

mount -t tracefs tracing $TRACING
put 'workqueue_execute_start workqueue_queue_work csd_function_entry' $TRACING/set_event
check idle_cpu_is_woken_at_most_once_after_its_last_use isolated_cpu_is_disturbed_only_by_a_shrink
: >$TRACING/set_event

for cpu in 1 2 3; do
	put 0 /sys/devices/system/cpu/cpu$cpu/online
done
check idle_arena_blocks_follow_the_cpus_that_are_left pages_that_a_cpu_keeps_count_too
rmmod kpool_conditions kpool
