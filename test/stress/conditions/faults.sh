#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a guest with fault injection, KASAN and kmemleak, whose last scan finds what these leak.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

FAULTS=/sys/kernel/debug
INIT=/sys/module/init_fault/parameters

tell() { put "$*" /proc/kpool_conditions; }

for kind in failslab fail_page_alloc; do
	put N $FAULTS/$kind/ignore-gfp-wait
	put Y $FAULTS/$kind/task-filter
	put 0 $FAULTS/$kind/verbose
	put -1 $FAULTS/$kind/times
done
put 0 $FAULTS/fail_page_alloc/min-order
# kmemleak's own allocations would double the failures to step through.
put Y $FAULTS/failslab/cache-filter
for cache in /sys/kernel/slab/*; do
	case $cache in
	*/kmemleak_*) ;;
	*) put 1 "$cache/failslab" ;;
	esac
done

# Counted by their rescuer threads. A shared worker keeps the name of the queue that it last served.
workqueues() { cat /proc/[0-9]*/comm 2>/dev/null | grep -c '^kworker/R-kpool' || true; }

# Busybox's insmod tries again after an error, so each refusal is followed by a load that must work.
load_survives_or_unwinds_each_failure() {
	insmod /init_fault.ko
	nth=0 left=0 refusals=0
	while [ "$left" = 0 ]; do
		put $((nth += 1)) $INIT/nth
		insmod /kpool.ko
		read -r left <$INIT/left
		read -r result <$INIT/result
		if [ "$result" != 0 ]; then
			expect "$result" = -12
			expect -e $KPOOL/pools/default/stats
			expect "$(workqueues)" = 2
			refusals=$((refusals + 1))
		fi
		rmmod kpool
		expect ! -e $KPOOL
	done
	rmmod init_fault
	expect $refusals -gt 0
	expect "$(grep -c kpool /sys/devices/system/cpu/hotplug/states)" = 0
	expect "$(workqueues)" = 0
	put 2 /proc/sys/vm/drop_caches # calls any shrinker that was left behind
	echo "conditions: $((nth - 1)) requests failed, and $refusals refused the load"
}

create_survives_or_unwinds_each_failure() {
	tell fail_in_create 0
	tell fail_in_create 1
	logged 'kpool: faulty: cannot create it: no memory'
	expect ! -e $KPOOL/pools/faulty
}

cache_create_unwinds_each_failure() {
	tell fail_in_cache_create 0
	tell fail_in_cache_create 1
	logged 'kpool: faulty: cannot create cache .*memory'
}

mempool_create_survives_or_unwinds_each_failure() {
	tell fail_in_mempool_create 0
	tell fail_in_mempool_create 1
}

calls_survive_each_single_failure() {
	tell fail_each 0
	tell fail_each 1
}

refused_calls_give_null_and_change_nothing() {
	for odds in 100:0 0:100 100:100; do
		put ${odds%:*} $FAULTS/failslab/probability
		put ${odds#*:} $FAULTS/fail_page_alloc/probability
		tell fail_all 0
		tell fail_all 1
	done
	put 0 $FAULTS/failslab/probability
	put 0 $FAULTS/fail_page_alloc/probability
}

unload_after_rcu_frees_leaves_nothing() {
	tell free_by_rcu 500
	rmmod kpool_conditions kpool
	expect -z "$(dmesg | grep kpool:)"
	expect ! -e $KPOOL
}

check load_survives_or_unwinds_each_failure
insmod /kpool.ko
insmod /kpool_conditions.ko
check create_survives_or_unwinds_each_failure cache_create_unwinds_each_failure \
	mempool_create_survives_or_unwinds_each_failure calls_survive_each_single_failure \
	refused_calls_give_null_and_change_nothing unload_after_rcu_frees_leaves_nothing
