#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a guest with four CPUs, of which a pool loses three.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

keeps_2m() { [ "$(pool_stat conditions bytes_held)" -le 2097152 ]; }

idle_arena_blocks_follow_the_cpus_that_are_left() {
	for cpu in 1 2 3; do
		put 0 /sys/devices/system/cpu/cpu$cpu/online
	done
	put 'hold_arena 100' /proc/kpool_conditions
	refused keeps_2m
	put let_go /proc/kpool_conditions
	eventually keeps_2m
}

insmod /kpool.ko
insmod /kpool_conditions.ko
check idle_arena_blocks_follow_the_cpus_that_are_left
rmmod kpool_conditions kpool
