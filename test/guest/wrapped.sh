# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Modules that were built without kpool, and then given to kpool-wrap.

# shellcheck source=test/guest/plain.sh
. /plain.sh

# One of those calls is a tail call, and one of the frees is through a function pointer.
wrapped_module_is_watched_at_every_call() {
	use plain-watch
	every_allocator_is_recorded
	every_free_is_seen
	unload_cleanly
}

wrapped_modules_leaks_name_its_own_functions() {
	use plain-watch at_exit=leak label=text
	plain alloc kmalloc 40
	rmmod plain
	logged 'kpool: plain: destroyed with 1 objects'
	# The first of these functions may end with a jump to kmalloc().
	logged 'kpool: plain: leaked 40 bytes .*, allocated by (allocate|any_allocation) \[plain\]'
}

wrapped_module_is_served() {
	use plain-serve
	pool=$POOLS/served
	stay_on_cpu 0
	for call in kmalloc constant; do
		if [ -n "${PASSES_THROUGH-}" ]; then serves 0 $call; else serves 100 $call; fi
	done
	for call in $FREES platform_data; do
		plain alloc kmalloc 40
		plain free "$call"
	done
	unload_cleanly
}

module_of_any_licence_can_be_wrapped() {
	use cddl_plain-watch
	holds 2
	unload_cleanly
	use cddl_plain-serve
	pool=$POOLS/served
	unload_cleanly
}

insmod /kpool.ko
insmod /outsider.ko
check wrapped_module_is_watched_at_every_call wrapped_module_is_served
! has_symbol stack_trace_save || check wrapped_modules_leaks_name_its_own_functions
# Such a module turns lockdep off.
has_symbol lock_acquire || check module_of_any_licence_can_be_wrapped
rmmod outsider kpool
