# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What a debug pool says of a consumer's bugs, on a kernel with no sanitizer.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

at() { printf '%s\\+0x[0-9a-f]+/0x[0-9a-f]+ \\[buggy\\]' "$1"; }

make_mistake() {
	dmesg -c >/dev/null
	size=${2-24}
	insmod /buggy.ko "bug=$1" "size=$size"
}

# reported CAUSE ALLOCATOR FREER: once, with a stack, and the pool is left whole and empty.
reported() {
	logged "kpool: buggy: $1: $size-byte object .*, allocated by $(at "$2"), .*$(at "$3")"
	logged 'Call Trace'
	shrink buggy
	expect "$(pool_stat buggy errors) $(pool_stat bystander errors)" = '1 0'
	expect "$(pool_stat buggy objects) $(pool_stat buggy bytes_held)" = '0 0'
	rmmod buggy
	expect "$(kpool_lines)" = 1
}

correct_consumer_gets_no_report() {
	make_mistake none
	shrink buggy
	expect "$(pool_stat buggy errors)" = 0
	rmmod buggy
	expect "$(kpool_lines)" = 0
}

double_free_names_both_frees() {
	make_mistake double_free
	logged "freed by $(at close_session), now in"
	reported 'double free' open_session double_free
}

overrun_of_one_byte_is_reported_at_any_size() {
	for bytes in 1 13 64 4096 70000; do
		make_mistake overrun $bytes
		reported "overrun at offset $bytes" open_session close_session
	done
}

underrun_of_one_byte_is_reported_at_any_size() {
	for bytes in 1 64 70000; do
		make_mistake underrun $bytes
		reported 'underrun at offset -1' open_session close_session
	done
}

wrong_size_is_reported_with_both_sizes() {
	make_mistake wrong_size 20
	reported 'freed with the wrong size, 21' open_session wrong_size
}

wrong_pool_is_reported_with_both_pools() {
	make_mistake wrong_pool
	reported 'freed to the wrong pool, bystander' open_session wrong_pool
}

write_after_free_is_reported_at_shrink() {
	make_mistake write_after_free
	shrink buggy
	reported 'write after free at offset 12' open_session close_session
}

write_after_free_is_reported_on_leaving_quarantine() {
	make_mistake write_after_free_then_churn 2000
	reported 'write after free at offset 1000' open_session close_session
}

pointer_into_the_middle_frees_nothing() {
	make_mistake middle
	reported 'pointer into the middle, at offset 8' open_session middle
}

arena_overrun_is_reported() {
	make_mistake arena_overrun 13
	reported 'overrun at offset 13' parse_header arena_overrun
}

write_after_rewind_is_reported() {
	make_mistake write_after_rewind
	shrink buggy
	reported 'write after free at offset 0' parse_header write_after_rewind
}

leaks_are_grouped_by_caller_at_destroy() {
	make_mistake leak
	rmmod buggy
	logged 'kpool: buggy: destroyed with 3 objects \(72 bytes\) and 1 arena blocks'
	logged 'kpool: buggy: leaked 72 bytes in 3 objects, allocated by open_session \[buggy\]'
	logged 'kpool: buggy: leaked 24 bytes in 1 objects, allocated by parse_header \[buggy\]'
}

leak_from_an_init_function_is_named() {
	make_mistake leak_in_init
	expect "$(squeezed $POOLS/buggy/callsites)" = 'bytes objects caller,24 1 leak_in_init [buggy]'
	rmmod buggy
	logged 'kpool: buggy: leaked 24 bytes in 1 objects, allocated by leak_in_init \[buggy\]'
	logged "kpool: buggy: +$(at leak_in_init)"
}

# The leaks' stacks as far as they are in buggy.ko, one a line: the count, then the functions.
leaked_stacks() {
	dmesg | sed -nE 's/.* ([0-9]+) from this stack:$/@\1/p
		s/.*kpool: buggy: +([a-z_]+)\+0x.*\[buggy\]$/\1/p' | xargs | tr @ '\n'
}

leak_through_a_wrapper_shows_each_stack() {
	make_mistake leak_through_wrapper
	rmmod buggy
	logged 'kpool: buggy: leaked 72 bytes in 3 objects, allocated by open_session \[buggy\]'
	expect "$(leaked_stacks | grep -c '^1 open_session log_in leak_through_wrapper')" = 1
	expect "$(leaked_stacks | grep -c '^1 open_session reconnect leak_through_wrapper')" = 2
}

second_destroy_is_reported() {
	make_mistake destroy_twice
	logged "kpool: default: pool .* is destroyed twice.* in $(at destroy_twice)"
	expect "$(pool_stat default errors) $(pool_stat buggy errors)" = '1 0'
	rmmod buggy
	expect "$(kpool_lines)" = 1
}

# Make the mistake in the default pool, and put another module where buggy.ko was.
make_mistake_and_leave() {
	insmod /kpool.ko debug=default
	insmod /buggy.ko "bug=$1" shared=1
	rmmod buggy
	insmod /puppet.ko
}

leak_from_an_unloaded_module_is_named() {
	make_mistake_and_leave leak_through_wrapper
	expect "$(squeezed $POOLS/default/callsites)" = 'bytes objects caller,72 3 open_session [buggy]'
	rmmod puppet kpool
	logged 'kpool: default: leaked 72 bytes in 3 objects, allocated by open_session \[buggy\]'
	logged "kpool: default: +$(at log_in)"
}

free_by_an_unloaded_module_is_named() {
	make_mistake_and_leave write_after_free
	expect "$(kpool_lines)" = 0
	shrink default
	logged "write after free .*, allocated by $(at open_session), freed by $(at close_session)"
	rmmod puppet kpool
}

insmod /kpool.ko debug=buggy
check correct_consumer_gets_no_report double_free_names_both_frees \
	overrun_of_one_byte_is_reported_at_any_size underrun_of_one_byte_is_reported_at_any_size \
	wrong_size_is_reported_with_both_sizes wrong_pool_is_reported_with_both_pools \
	write_after_free_is_reported_at_shrink write_after_free_is_reported_on_leaving_quarantine \
	pointer_into_the_middle_frees_nothing arena_overrun_is_reported \
	write_after_rewind_is_reported leaks_are_grouped_by_caller_at_destroy \
	leak_from_an_init_function_is_named leak_through_a_wrapper_shows_each_stack \
	second_destroy_is_reported
rmmod kpool
check leak_from_an_unloaded_module_is_named free_by_an_unloaded_module_is_named
