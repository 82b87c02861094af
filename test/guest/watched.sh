# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# A plain module that is built with KPOOL_WATCH := y.

# shellcheck source=test/guest/plain.sh
. /plain.sh

watching_records_and_can_fail_every_allocator() {
	use watched
	every_allocator_is_recorded
	unload_cleanly
}

watching_sees_every_free_and_none_is_an_escape() {
	use watched
	every_free_is_seen
	unload_cleanly
}

watching_follows_a_realloc() {
	use watched
	for call in krealloc krealloc_array kvrealloc $(if_kernel_has vrealloc_node_align_noprof vrealloc) \
		$(if_kernel_has krealloc_node_align_noprof krealloc_node kvrealloc_node); do
		plain alloc "$call" 40
		plain realloc "$call" 5000
		holds 1 5000
		put 1 "$pool/fail_nth"
		no_memory realloc "$call" 9000
		holds 1 5000
		plain realloc "$call" 48
		holds 1 48
		plain free kvfree
	done
	expect "$(squeezed "$pool/escapes")" = 'count allocated_by freed_by'
	unload_cleanly
}

watched_figures_are_by_function() {
	use watched
	for _ in 1 2 3; do plain alloc kmalloc 104; done
	plain free kfree
	plain free kfree
	plain alloc kvzalloc 20000
	holds 2 20104
	expect "$(grep -v init "$pool/callsites" | squeezed -)" = \
		'bytes objects caller,20000 1 allocate_zeroed [watched],104 1 allocate [watched]'
	expect "$(grep -v init "$pool/calls" | squeezed -)" = \
		'calls caller,3 allocate [watched],1 allocate_zeroed [watched]'
	plain free kvfree
	expect "$(pool_stat watched bytes_held) $(pool_stat watched bytes_peak)" = '104 20104'
	unload_cleanly
}

watched_limit_refuses_what_does_not_fit() {
	use watched
	put 4K "$pool/limit"
	plain alloc kmalloc 3000
	no_memory alloc kmalloc 2000
	no_memory alloc vmalloc 2000
	no_memory realloc krealloc 5000
	expect "$(pool_stat watched failures)" = 3
	holds 1 3000
	plain free kfree
	plain alloc kmalloc 2000
	unload_cleanly
}

watched_fail_nth_fails_once_and_spares_nofail() {
	use watched
	put 2 "$pool/fail_nth"
	plain alloc kmalloc 40
	plain alloc nofail 40
	no_memory alloc kmalloc 40
	plain alloc kmalloc 40
	expect "$(cat "$pool/fail_nth") $(pool_stat watched failures)" = '0 1'
	unload_cleanly
}

watched_calls_refuse_what_the_kernel_does() {
	use watched
	no_memory alloc overflow 40
	failed_with 'Bad address' try alloc bad_address 40
	holds 0
	unload_cleanly
}

# after REGEX: the two lines of the log that follow it, without their prefixes and offsets.
after() { dmesg | grep -A2 -E "$1" | sed '1d; s/.*kpool: [^ ]* *//; s/+0x[^ ]*//' | squeezed -; }

watched_leaks_come_with_stacks_at_unload() {
	use watched at_exit=leak
	plain alloc kmalloc 40
	plain alloc kmalloc 40
	plain alloc vzalloc 9000
	rmmod watched
	expect "$(after 'watched: leaked 80 bytes in 2 objects, allocated by allocate \[watched\]')" = \
		'2 from this stack:,allocate [watched]'
	expect "$(after 'watched: leaked 9000 bytes in 1 objects, allocated by allocate_zeroed ')" = \
		'1 from this stack:,allocate_zeroed [watched]'
	logged 'kpool: watched: +do_alloc\+0x'
	use watched
	holds 0
	rmmod watched
}

watched_leaks_come_with_stacks_after_a_failed_init() {
	refused insmod /watched.ko fail_init=1
	logged 'kpool: watched: leaked 24 bytes in 1 objects, allocated by allocate \[watched\]'
	logged 'kpool: watched: +(plain_init|init_module)\+0x'
	expect ! -e $POOLS/watched
}

what_waits_for_rcu_is_no_leak() {
	for call in kfree_rcu call_rcu; do
		use watched at_exit=$call
		plain alloc kmalloc 40
		unload_cleanly
	done
}

watched_module_may_free_foreign_objects() {
	use watched
	for call in $FREES $RCU_FREES; do
		plain alloc foreign 40
		holds 0 0
		plain free "$call"
	done
	plain alloc foreign 40
	plain realloc krealloc 400
	holds 1 400
	unload_cleanly
}

escapes_are_counted_and_are_no_leaks() {
	use watched
	for _ in 1 2; do
		plain alloc kmalloc 40
		plain free outside_kfree
	done
	plain alloc kmem_cache_zalloc 40
	plain free outside_kmem_cache_free
	holds 0 0
	expect "$(squeezed "$pool/escapes")" = "count allocated_by freed_by,\
2 allocate[watched] outsider_free[outsider],1 allocate_zeroed[watched] outsider_free[outsider]"
	unload_cleanly
	logged '2 objects escaped from allocate\[watched\] to outsider_free\[outsider\]'
}

leak_report_says_that_a_free_may_be_unseen() {
	use watched
	plain alloc kmalloc 40
	plain free leak
	rmmod watched
	logged 'kpool: watched: what outside code freed in bulk .* may appear above'
}

outside_vfree_is_an_unseen_escape() {
	use watched
	plain alloc vmalloc 40
	plain free outside_vfree
	unload_cleanly
	logged '1 objects escaped from allocate\[watched\] to \(unseen\)'
}

address_that_is_allocated_again_is_an_unseen_escape() {
	for call in reuse reuse_after_rcu; do
		use watched
		# On one CPU, since each has slabs of its own.
		taskset 1 sh -c "cd /sys/module/watched/parameters &&
			echo kmalloc 700 >alloc && echo outside_$call >free" || fail "$check: no $call"
		holds 0 0
		expect "$(squeezed "$pool/escapes")" = 'count allocated_by freed_by,1 allocate[watched] (unseen)'
		unload_cleanly
	done
}

# The kernel frees parameters after the exit function, or as soon as it has refused one.
string_that_a_parameter_frees_is_no_leak() {
	use watched label=first
	plain label second
	holds 1
	unload_cleanly
	refused insmod /watched.ko label=first fail_init=perhaps
	expect ! -e "$pool"
	dmesg >/tmp/log
	lacks 'kpool: .*leaked' /tmp/log
	# insmod may try twice.
	expect "$(grep -c 'the label is freed' /tmp/log)" = $((1 + $(grep -c perhaps /tmp/log)))
}

request_that_may_take_no_lock_is_counted() {
	use watched
	plain alloc kmalloc_nolock_irqs_off 40
	holds 0
	rmmod watched
	logged 'kpool: watched: 1 no-lock calls could not be followed'
}

# The second object has the address of the first, and no probe sees it come.
free_of_an_object_without_a_record_is_no_double_free() {
	use watched
	for _ in 1 2 3 4 5 6 7 8; do
		plain alloc kmalloc 1100
		plain free outside_kfree
		plain alloc kmalloc_nolock_irqs_off 1100
		plain free kfree
	done
	expect "$(value errors "$pool/stats")" = 0
	rmmod watched
}

profiling_keeps_the_modules_names() {
	use watched
	plain alloc kmalloc 700
	grep -qE '^ *1024 +1 .*alloc.c:[0-9]+ \[watched\] func:allocate' /proc/allocinfo ||
		fail "$check: $(grep -E '^ *[1-9].*\[(kpool|watched)' /proc/allocinfo)"
	unload_cleanly
}

# Fail each slab allocation of a write in turn. Some are the object's, and some its record's.
request_succeeds_without_memory_for_its_record() {
	failslab=/sys/kernel/debug/failslab
	put N $failslab/ignore-gfp-wait
	put 0 $failslab/verbose
	use watched
	made=0
	for n in 1 2 3 4 5 6 7 8; do
		if (
			exec >/sys/module/watched/parameters/alloc 2>/dev/null 3>/proc/self/fail-nth
			echo $n >&3
			echo kmalloc 40 && status=0 || status=1
			echo 0 >&3
			exit "$status"
		); then
			made=$((made + 1))
		fi
	done
	put Y $failslab/ignore-gfp-wait
	unrecorded=$((made + caches - $(pool_stat watched objects)))
	expect "$unrecorded" -gt 0
	expect "$(pool_stat watched failures)" = 1
	rmmod watched
	logged "kpool: watched: $unrecorded objects got no record"
}

watching_wins_over_serving() {
	use swept
	expect -e "$pool/escapes"
	put 1 /sys/module/swept/parameters/work
	expect "$(awk '$2 == "work" { print $1 }' "$pool/calls")" = 2
	expect "$(pool_stat swept bytes_peak)" = 80
	unload_cleanly
}

insmod /kpool.ko
insmod /outsider.ko
check watching_records_and_can_fail_every_allocator watching_sees_every_free_and_none_is_an_escape \
	watching_follows_a_realloc watched_figures_are_by_function \
	watched_limit_refuses_what_does_not_fit watched_fail_nth_fails_once_and_spares_nofail \
	watched_calls_refuse_what_the_kernel_does watched_leaks_come_with_stacks_at_unload \
	watched_leaks_come_with_stacks_after_a_failed_init what_waits_for_rcu_is_no_leak \
	watched_module_may_free_foreign_objects leak_report_says_that_a_free_may_be_unseen \
	outside_vfree_is_an_unseen_escape watching_wins_over_serving string_that_a_parameter_frees_is_no_leak
! has_symbol kfree_nolock || check request_that_may_take_no_lock_is_counted
[ ! -e /proc/allocinfo ] || check profiling_keeps_the_modules_names
if has_symbol tracepoint_probe_register; then
	check escapes_are_counted_and_are_no_leaks
	! has_symbol kfree_nolock || check free_of_an_object_without_a_record_is_no_double_free
	# KASAN holds a freed address back, and other kernels may not give it to the outsider.
	case $(uname -r) in
	*cloud*) check address_that_is_allocated_again_is_an_unseen_escape ;;
	esac
fi
[ ! -e /sys/kernel/debug/failslab ] || check request_succeeds_without_memory_for_its_record
rmmod outsider kpool
