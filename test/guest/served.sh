# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# A plain module that is built with KPOOL_SERVE := alloc.o.

# shellcheck source=test/guest/plain.sh
. /plain.sh

# gives OBJECTS FREE SIZE CALL...: each CALL adds this many objects to the pool.
gives() {
	count=$1 free=$2 size=$3
	shift 3
	for call; do
		plain alloc "$call" "$size"
		holds "$count"
		plain free "$free"
		holds 0
	done
}

# shellcheck disable=SC2086 # The list is split.
served_file_allocates_from_the_pool() {
	expect ! -e "$pool/calls"
	gives 1 kfree 40 $KMALLOCS
	gives 1 kfree 64 kmalloc kzalloc
	gives 1 kfree 2 literal
	gives 1 kvfree 100004 kvmalloc kvzalloc
	# Too large for a run of pages, so that vfree() would be right for the kernel's object.
	gives 1 vfree 4200004 kvmalloc
}

other_files_and_headers_are_not_served() { gives 0 kfree 40 in_other_file in_header foreign; }

# shellcheck disable=SC2086 # The lists are split.
caches_and_vmalloc_are_not_served() {
	gives 0 kmem_cache_free 40 $CACHE_ALLOCS
	gives 0 vfree 40 $VMALLOCS
	gives 0 kvfree 40 $OTHER_COPIES
}

what_only_kmalloc_can_give_is_not_served() {
	gives 0 kfree 40 dma
	for bytes_asked in 128 384 1024; do
		gives 0 kfree $bytes_asked kmalloc kvmalloc kmemdup kasprintf memdup_user krealloc
	done
	gives 0 kfree 70004 kmalloc kzalloc krealloc
	gives 0 kfree 4100 kmalloc
}

served_calls_refuse_what_the_kernel_does() {
	no_memory alloc overflow 40
	failed_with 'Bad address' try alloc bad_address 40
	holds 0
}

every_free_takes_either_kind() {
	for call in $FREES $RCU_FREES; do
		plain alloc kmalloc 40
		plain alloc in_other_file 40
		plain free "$call"
		holds 1
		plain free "$call"
		eventually has 0
	done
}

every_realloc_takes_either_kind() {
	for call in krealloc krealloc_array kvrealloc; do
		plain alloc in_other_file 40
		plain realloc $call 200
		holds 0
		plain alloc kmalloc 40
		plain realloc $call 200
		holds 1
		# The pool cannot align this as kmalloc would.
		plain realloc $call 512
		holds 0
		plain free kvfree
		plain free kvfree
	done
}

served_module_unloads_cleanly_while_frees_wait_for_rcu() {
	plain at_exit kfree_rcu
	plain alloc kmalloc 40
	unload_cleanly
}

served_leak_is_reported_after_a_failed_init() {
	refused insmod /served.ko fail_init=1
	logged 'kpool: served(#2)?: destroyed with 1 objects'
	expect ! -e "$pool"
}

insmod /kpool.ko
use served
check served_file_allocates_from_the_pool other_files_and_headers_are_not_served \
	caches_and_vmalloc_are_not_served what_only_kmalloc_can_give_is_not_served \
	served_calls_refuse_what_the_kernel_does every_free_takes_either_kind \
	every_realloc_takes_either_kind served_module_unloads_cleanly_while_frees_wait_for_rcu
# A pool's leaked block would fail kmemleak's scan.
[ -e /sys/kernel/debug/kmemleak ] || check served_leak_is_reported_after_a_failed_init
rmmod kpool
