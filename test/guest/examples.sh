# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The other examples, and the recipes.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

CACHE=/sys/kernel/debug/cache
MEMTABLE=/sys/kernel/debug/memtable

# unload MODULE: it leaves nothing in the default pool, and has drawn no report.
unload() {
	rmmod "$1"
	expect "$(pool_stat default objects) $(pool_stat default arena_blocks)" = '0 0'
	expect "$(kpool_lines)" = 0
}

hello_greets_with_the_version_of_the_module() {
	insmod /hello.ko
	logged "hello from kpool $(cat /sys/module/kpool/version)\$"
	unload hello
}

cache_evicts_the_oldest_to_stay_in_its_budget() {
	insmod /cache.ko
	for key in $(seq 1300); do
		echo "$key"
		[ $((key % 100)) != 0 ] || echo 1
	done >$CACHE/lookup
	expect "$(cat $CACHE/hits) $(cat $CACHE/misses)" = '13 1300'
	expect "$(pool_stat cache bytes_peak)" -le 262144
	expect "$(pool_stat cache objects)" -ge 870
	expect "$(cat $CACHE/evictions)" = $((1300 - $(pool_stat cache objects)))
	put 2 $CACHE/lookup
	expect "$(cat $CACHE/misses) $(pool_stat cache failures)" = '1301 0'
	unload cache
}

kmalloc_version_is_a_transaction_too() {
	words=/sys/module/kmalloc_words/parameters/words
	insmod /kmalloc_words.ko
	put 'to be or not to be' $words
	failed_with 'Invalid argument' send "be new new $(printf %0256d 0)" $words
	expect "$(sort -k2 $words | squeezed -)" = '2 be,1 not,1 or,2 to'
	unload kmalloc_words
}

scratch_uses_the_pool_only_when_its_buffer_is_full() {
	path=/sys/module/scratch/parameters/path
	insmod /scratch.ko
	put /usr/./lib/../share//doc $path
	logged 'scratch: /usr/share/doc took 0 bytes'
	put "/$(seq -s / 30)/.." $path
	logged "scratch: /$(seq -s / 29) took [1-9][0-9]* bytes"
	refused put "/$(printf %0300d 0)/../.." $path
	unload scratch
}

rcu_readers_see_whole_tables() {
	table=/sys/module/rcu_table/parameters/table
	insmod /rcu_table.ko table=a=0,b=0
	for n in $(seq 100); do put "a=$n,b=$n" $table; done &
	for n in $(seq 10); do
		squeezed $table | grep -qE '^a ([0-9]+),b \1$' || fail "$check: a mixed table"
	done
	wait $!
	refused put c=1,no-value $table
	expect "$(squeezed $table)" = 'a 100,b 100'
	unload rcu_table
}

session_is_replaced_and_its_object_reused() {
	insmod /sessions.ko
	for id in 1 1 17 1; do put $id /sys/module/sessions/parameters/visit; done
	expect "$(dmesg | sed -n 's/.*sessions: visit //p' | xargs)" = '1 of 1 2 of 1 1 of 17 1 of 1'
	expect "$(pool_stat sessions objects)" = 1
	unload sessions
}

full_data_pool_evicts_little_and_leaves_control_working() {
	knobs=/sys/module/two_pools/parameters
	insmod /two_pools.ko
	for _ in $(seq 600); do echo 400; done >$knobs/store
	full=$(pool_stat data objects)
	expect "$full" -lt 600
	put 2000 $knobs/store
	expect "$(pool_stat data objects)" -ge $((full - 32))
	expect "$(pool_stat data bytes_peak)" -le 262144
	put status $knobs/command
	logged 'two_pools: done with status'
	expect "$(pool_stat data failures) $(pool_stat control failures)" = '0 0'
	unload two_pools
}

tenant_is_billed_to_whoever_opened_it() {
	cgroup=/sys/fs/cgroup
	insmod /tenant.ko
	mount -t cgroup2 cgroup $cgroup
	put +memory $cgroup/cgroup.subtree_control
	mkdir $cgroup/tenant
	(
		put 0 $cgroup/tenant/cgroup.procs
		exec 3>/dev/tenant
		put 0 $cgroup/cgroup.procs
		before=$(cat $cgroup/tenant/memory.current)
		dd if=/dev/zero bs=1000 count=3000 >&3 2>/dev/null
		expect "$(cat $cgroup/tenant/memory.current)" -ge $((before + 2000000))
	)
	rmdir $cgroup/tenant
	umount $cgroup
	unload tenant
}

sampler_that_cannot_probe_leaves_no_pool() {
	refused insmod /sampler.ko symbol=absent_function
	logged 'sampler: cannot probe absent_function'
	expect ! -e $POOLS/sampler
	expect "$(kpool_lines)" = 0
}

# That is more than three stocks, so the worker has to refill.
sampler_records_every_call() {
	insmod /sampler.ko symbol=__x64_sys_sync
	for _ in $(seq 200); do
		taskset 2 sync &
		echo "pid $! on CPU 1"
		wait $!
	done >/tmp/callers
	expect "$(pool_stat sampler failures)" = 0
	put 1 /sys/module/sampler/parameters/flush
	dmesg | sed -n 's/.*sampler: pid/pid/p' | cmp - /tmp/callers
	sync
	unload sampler
}

# Each CPU flushes now and then, while the other adds.
memtable_loses_no_key_to_a_flush() {
	insmod /memtable.ko
	for mask in 1 2; do
		taskset $mask sh -ec "for key in \$(seq 3000); do
			echo \$key
			[ \$((key % ${mask}300)) != 0 ] || echo 1 >$MEMTABLE/flush
		done" >$MEMTABLE/add &
	done
	wait
	expect "$(dmesg | grep -c 'memtable: [1-9]')" -ge 2
	unload memtable
	expect "$(dmesg | sed -n 's/.*memtable: \([0-9]* keys\)/\1/p' |
		awk '{ keys += $1; sum += $7 } END { print keys, sum }')" = '6000 9003000'
}

insmod /kpool.ko
check hello_greets_with_the_version_of_the_module cache_evicts_the_oldest_to_stay_in_its_budget \
	kmalloc_version_is_a_transaction_too scratch_uses_the_pool_only_when_its_buffer_is_full \
	rcu_readers_see_whole_tables session_is_replaced_and_its_object_reused \
	full_data_pool_evicts_little_and_leaves_control_working \
	sampler_that_cannot_probe_leaves_no_pool memtable_loses_no_key_to_a_flush \
	tenant_is_billed_to_whoever_opened_it
[ ! -d /sys/kernel/debug/kprobes ] || check sampler_records_every_call
rmmod kpool
