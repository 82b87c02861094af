#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a guest with four CPUs, of which a pool loses three.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

keeps_2m() { [ "$(pool_stat conditions bytes_held)" -le 2097152 ]; }

# use COMMAND: hold more than the pool may keep, and let it go.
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
	sleep 2 # at just 2 MiB, the pool is soon no longer watched
	put 'hold_mixture 0' /proc/kpool_conditions
	put let_go /proc/kpool_conditions
	eventually keeps_2m
}

insmod /kpool.ko
insmod /kpool_conditions.ko
for cpu in 1 2 3; do
	put 0 /sys/devices/system/cpu/cpu$cpu/online
done
check idle_arena_blocks_follow_the_cpus_that_are_left pages_that_a_cpu_keeps_count_too
rmmod kpool_conditions kpool
