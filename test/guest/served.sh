# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# A plain module that is built with KPOOL_SERVE.

# shellcheck source=test/guest/plain.sh
. /plain.sh

held() { pool_stat served bytes_held; }
keeps_nothing() { [ "$(held) $(lists kept)" = '0 0' ]; }

# Have the lists hold 1,000 objects of 64 bytes, for the next three seconds.
fill_lists() {
	shrink served
	plain burst kmalloc 64 1000
	expect "$(held)" = 64000
}

# shellcheck disable=SC2086 # The lists are split.
every_call_works_with_every_free() {
	for call in $KMALLOCS $KVMALLOCS $COPIES; do
		plain burst "$call" 40 3
	done
	for call in $FREES $RCU_FREES; do
		plain alloc kmalloc 40
		plain free "$call"
	done
	plain alloc kvmalloc 4200004
	plain free kvfree
	no_memory alloc overflow 40
}

outside_code_may_free_a_served_object() {
	for call in platform_data outside_kfree outside_kfree_rcu outside_krealloc; do
		plain burst kmalloc 40 20
		for _ in 1 2 3 4 5 6 7 8 9 10; do plain alloc kmalloc 40; done
		plain free $call
		# Each of these checks that its object is intact.
		for _ in 1 2 3 4 5 6 7 8 9; do plain free kfree; done
	done
}

served_object_is_aligned_and_shrinks_in_place() {
	plain burst kmalloc 200 5
	for _ in 1 2 3; do plain alloc kmalloc 200; done
	plain realloc in_place 24
	for _ in 1 2 3; do plain free kfree; done
}

# The burst checks that kzalloc() clears what the last one has left.
lists_answer_every_kind_of_kmalloc() {
	for call in $KMALLOCS; do
		serves 100 "$call"
	done
	# With random caches, all these lists together can pass a CPU's budget.
	for size in 8 96 100 192 200 4096; do
		shrink served
		serves 100 kzalloc $size
	done
	# With random caches, only the kernel knows which one kvmalloc() takes.
	for call in $KVMALLOCS; do
		[ -n "${RANDOM_CACHES-}" ] || serves 100 "$call"
	done
}

special_requests_go_to_the_kernel() {
	fill_lists
	serves 0 accounted 64
	serves 0 dma 64
	serves 0 kmalloc 20000
}

everything_goes_to_the_kernel() {
	serves 0 kmalloc
	serves 0 constant
	expect "$(lists kept)" = 0
}

watching_sees_the_calls_of_a_served_module() {
	fill_lists
	insmod /watched.ko
	serves 0 kmalloc 64
	rmmod watched
	serves 100 kmalloc 64
}

object_of_kfence_is_not_kept() {
	put 1 /sys/module/kfence/parameters/sample_interval
	shrink served
	plain fenced 1
	put 0 /sys/module/kfence/parameters/sample_interval
}

a_cpu_keeps_at_most_512_kib() {
	shrink served
	plain burst kmalloc 1024 400
	plain burst kmalloc 2048 400
	expect "$(held)" -le 524288
	expect "$(held)" -ge 400000
}

limit_bounds_what_is_kept() {
	fill_lists
	put 8K "$pool/limit"
	expect "$(held)" -le 8192
	plain burst kmalloc 64 1000
	expect "$(held) $(pool_stat served failures)" = '8192 0'
	put 0 "$pool/limit"
}

cpu_that_only_frees_keeps_nothing() {
	shrink served
	for _ in 1 2 3; do plain alloc kmalloc 700; done
	stay_on_cpu 1
	for _ in 1 2 3; do plain free kfree; done
	stay_on_cpu 0
	expect "$(lists kept)" = 0
}

idle_lists_are_emptied() {
	fill_lists
	eventually keeps_nothing
}

pressure_empties_the_lists() {
	fill_lists
	put 2 /proc/sys/vm/drop_caches
	keeps_nothing || fail "$check: $(held) bytes are kept"
}

shrink_empties_the_lists_of_an_offline_cpu() {
	stay_on_cpu 1
	fill_lists
	stay_on_cpu 0
	put 0 /sys/devices/system/cpu/cpu1/online
	shrink served
	keeps_nothing || fail "$check: $(held) bytes are kept"
	put 1 /sys/devices/system/cpu/cpu1/online
}

unload_empties_the_lists_and_the_last_one_closes_the_account() {
	insmod /apart.ko
	fill_lists
	rmmod served
	keeps_nothing || fail "$check: $(held) bytes are kept"
	rmmod apart
	expect ! -e "$pool"
	use served
}

double_free_is_reported_and_not_passed_on() {
	shrink served
	plain alloc kmalloc 40
	plain free twice
	logged 'kpool: served: double free of 64-byte object'
	expect "$(lists kept) $(pool_stat served errors)" = '1 1'
}

overwritten_link_is_reported_and_not_followed() {
	shrink served
	plain alloc kmalloc 40
	plain free then_write
	plain alloc kmalloc 40
	plain free kfree
	shrink served
	logged 'kpool: served: free 64-byte object .* was written to'
}

insmod /kpool.ko
insmod /outsider.ko
use served label=text
stay_on_cpu 0
check every_call_works_with_every_free outside_code_may_free_a_served_object \
	served_object_is_aligned_and_shrinks_in_place
if [ -n "${PASSES_THROUGH-}" ]; then
	check everything_goes_to_the_kernel
else
	check lists_answer_every_kind_of_kmalloc special_requests_go_to_the_kernel \
		a_cpu_keeps_at_most_512_kib limit_bounds_what_is_kept idle_lists_are_emptied \
		pressure_empties_the_lists unload_empties_the_lists_and_the_last_one_closes_the_account
	[ "$(nproc --all)" = 1 ] || check cpu_that_only_frees_keeps_nothing
	[ ! -e /sys/devices/system/cpu/cpu1/online ] || check shrink_empties_the_lists_of_an_offline_cpu
	! has_symbol tracepoint_probe_register || check watching_sees_the_calls_of_a_served_module
	[ ! -e /sys/module/served/parameters/fenced ] || check object_of_kfence_is_not_kept
	check double_free_is_reported_and_not_passed_on overwritten_link_is_reported_and_not_followed
fi
rmmod served outsider kpool
