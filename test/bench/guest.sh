#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: run the benchmark with the comma-separated module parameters in BENCH.
# ONLY, if set, is its parameter "only", which has commas of its own.

# The workers of a kernel that has just booted would run inside kmalloc, and count against it.
sleep "${SETTLE:-10}"
insmod /kpool.ko

bench() {
	# shellcheck disable=SC2046
	insmod /kpool_bench.ko $(echo "$BENCH" | tr , ' ') ${ONLY:+"only=$ONLY"} "$@"
	rmmod kpool_bench
}

bench
# This comes last, since the first cgroup turns on hooks that slow kmalloc for good.
mount -t cgroup2 cgroup /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/child
bench cgroup=root
echo $$ >/sys/fs/cgroup/child/cgroup.procs
bench cgroup=child
