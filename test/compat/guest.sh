# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In the guest: run 1.0.0's consumers, and look for each name in its names.txt.
# shellcheck disable=SC2317 # check and each call them

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

EVENTS=/sys/kernel/tracing/events/kpool

# each KIND: call the function KIND with the words of each such line of the list.
each() {
	grep "^$1 " /names.txt >/tmp/lines
	set -f
	while read -r line; do $line; done </tmp/lines
	set +f
}

parameter() {
	insmod /kpool.ko "$1=$2"
	expect "$(cat "/sys/module/kpool/parameters/$1")" = "$2"
	rmmod kpool
}

tracepoint() {
	event=$1
	shift
	for field; do
		grep -qE "field:.*[ *]$field(\[.*\])?;.*offset" "$EVENTS/$event/format" ||
			fail "$check: $event has no $field"
	done
}

readable() { cat "$KPOOL/$1" >/dev/null; }

writable() { put "$2" "$KPOOL/$1"; }

keys() {
	file=$1
	shift
	for key; do
		grep -qE "^$key +[0-9]+\$" "$KPOOL/$file" || fail "$check: $file has no $key"
	done
}

columns() {
	file=$1
	shift
	expect "$(head -n 1 "$KPOOL/$file" | xargs | cut -d' ' -f "1-$#")" = "$*"
}

# unload MODULE: it leaves nothing in the default pool, and has drawn no report.
unload() {
	rmmod "$1"
	expect "$(pool_stat default objects) $(pool_stat default arena_blocks)" = '0 0'
	expect "$(kpool_lines)" = 0
}

old_parameters_remain() { each parameter; }

old_tracepoints_remain() { each tracepoint; }

old_debugfs_paths_keys_and_columns_remain() {
	put wordcount /sys/module/kpool/parameters/debug
	insmod /wordcount.ko
	for kind in readable writable keys columns; do each $kind; done
	echo "echo word 2>/dev/null >/dev/wordcount" >/tmp/write
	/fail-each.sh wordcount sh /tmp/write >/tmp/walk
	grep -q '^allocation 1 failed' /tmp/walk
	unload wordcount
	put none /sys/module/kpool/parameters/debug
}

old_symbols_macros_and_inline_functions_work() {
	insmod /interface.ko
	unload interface
}

old_hello_greets() {
	insmod /hello.ko
	logged "hello from kpool $(cat /sys/module/kpool/version)\$"
	unload hello
}

old_wordcount_counts() {
	insmod /wordcount.ko
	put 'to be or not to be' /dev/wordcount
	failed_with 'Invalid argument' send "be new $(printf %0256d 0) " /dev/wordcount
	expect "$(sort -k2 /dev/wordcount | squeezed -)" = '2 be,1 not,1 or,2 to'
	unload wordcount
}

old_cache_evicts_to_stay_in_its_budget() {
	insmod /cache.ko
	for key in $(seq 1300); do echo "$key"; done >/sys/kernel/debug/cache/lookup
	expect "$(cat /sys/kernel/debug/cache/evictions)" -gt 0
	expect "$(pool_stat cache bytes_peak)" -le 262144
	expect "$(pool_stat cache failures)" = 0
	unload cache
}

old_recipes_work() {
	insmod /kmalloc_words.ko
	put 'be or be' /sys/module/kmalloc_words/parameters/words
	expect "$(sort -k2 /sys/module/kmalloc_words/parameters/words | squeezed -)" = '2 be,1 or'
	unload kmalloc_words

	insmod /scratch.ko
	put "/$(seq -s / 30)/.." /sys/module/scratch/parameters/path
	logged "scratch: /$(seq -s / 29) took [1-9][0-9]* bytes"
	unload scratch

	insmod /rcu_table.ko table=a=0,b=0
	put a=1,b=2 /sys/module/rcu_table/parameters/table
	expect "$(squeezed /sys/module/rcu_table/parameters/table)" = 'a 1,b 2'
	unload rcu_table
}

mount -t tracefs trace /sys/kernel/tracing
check old_parameters_remain
insmod /kpool.ko
check old_symbols_macros_and_inline_functions_work old_hello_greets old_wordcount_counts \
	old_cache_evicts_to_stay_in_its_budget old_recipes_work \
	old_debugfs_paths_keys_and_columns_remain old_tracepoints_remain
rmmod kpool
