#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: make each mistake, and see that the kernel reports that and nothing else.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

parameters=/sys/module/kpool_mistakes/parameters
beyond='KASAN: .*out-of-bounds in touch'
freed='KASAN: .*use-after-free in touch'
sleeping='sleeping function called from invalid context'
kind=pool status=0

# try MISTAKE REGEX SIZE...: one report at each size, which matches REGEX; or none, without one.
try() {
	mistake=$1 report=$2
	shift 2
	for size; do
		put "$size" $parameters/size
		dmesg -c >/dev/null
		put "$mistake" $parameters/make
		dmesg | grep -E 'BUG: |WARNING: ' >/tmp/reports || true

		verdict=FAIL
		if [ -z "$report" ]; then
			[ -s /tmp/reports ] || verdict=PASS
		elif [ "$(wc -l </tmp/reports)" = 1 ] && grep -q "$report" /tmp/reports; then
			verdict=PASS
		fi
		[ $verdict = PASS ] || status=1
		echo "$verdict kernel_reports_${mistake}_in_${kind}_at_$size" >/dev/kmsg
	done
}

insmod /kpool.ko
insmod /kpool_mistakes.ko

# The kernel reports one of these a second.
for blocking in blocking_alloc blocking_bulk blocking_bump; do
	sleep 2
	try $blocking "$sleeping" 64
done

# These need lockdep, which the last of them turns off, as KASAN's first report would.
try free_held_lock 'held lock freed' 64 5000 12000
kind=debug_pool
put 1 $parameters/debug
try free_held_lock 'held lock freed' 64
kind=pool
put 0 $parameters/debug

# Small, with and without room in the class; then kmalloc, pages and vmalloc.
try nothing '' 1 13 64 5000 12000 5000000
try overrun "$beyond" 13 64 300 5000 12000 5000000
try overrun_after_realloc "$beyond" 64 5000
try use_after_free "$freed" 8 64 5000 12000
try use_after_sized_free "$freed" 64
try use_after_bulk_free "$freed" 64
try use_after_sensitive_free "$freed" 64 5000
try use_after_rcu_free "$freed" 64 5000

# Bumped, and in blocks of their own.
try arena_overrun "$beyond" 13 64 1500 12000
try use_after_rewind "$freed" 13 1500 12000
try use_after_reset "$freed" 64

# Typed caches.
try typed_overrun "$beyond" 13 64 5000
try constructed_overrun "$beyond" 13 64
try type_safe_overrun "$beyond" 13 64
try typed_use_after_free "$freed" 8 64 5000
try constructed_use_after_free "$freed" 64
try type_safe_read '' 13 64 5000
try type_safe_read_too_late "$freed" 64

kind=debug_pool
put 1 $parameters/debug
try nothing '' 13
try overrun "$beyond" 64
try use_after_free "$freed" 64
try use_after_rewind "$freed" 64
try typed_overrun "$beyond" 64
try constructed_use_after_free "$freed" 64
try type_safe_read '' 64
try type_safe_read_too_late "$freed" 64
try use_after_rcu_free "$freed" 64

# The pool has been destroyed by the time that the mistake returns.
# shellcheck disable=SC2317 # check calls it
kfree_of_a_debug_object_names_both_functions_and_is_no_leak() {
	put 64 "$parameters/size"
	put wrong_allocator "$parameters/make"
	logged 'given to kfree.*64-byte object.*allocated by wrong_allocator.*now in give_to_kfree'
	expect "$(dmesg | grep -c 'kpool: ')" = 1
}
check kfree_of_a_debug_object_names_both_functions_and_is_no_leak

rmmod kpool_mistakes kpool
exit $status
