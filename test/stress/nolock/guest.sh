#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Disturb the pools for ROUNDS rounds while every context uses them, then judge the module's counts.
# The pauses are counted in calls, so a slow guest and a fast one see the same mixture.
# shellcheck disable=SC2317 # check calls them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

tell() { put "$*" /proc/kpool_nolock; }

pause() { tell wait 5000; }

# round N: an odd one has the debug pool. Six go through every cache.
round() {
	for command in renew_arena limit renew_cache; do
		tell $command "$1"
		pause
	done
	tell renew_arena 0
	case $(($1 % 6)) in
	1 | 2) tell abandon_pool "$1" ;;
	4 | 5) tell renew_pool "$1" ;;
	esac
	dmesg -c >>/tmp/log
}

shrink() {
	for pool in 0 1; do
		tell shrink $pool
		pause
	done
}

unplug() {
	for online in 0 1; do
		put $online "/sys/devices/system/cpu/cpu$((CPUS - 1))/online"
		for _ in $(seq $((1 + online * 5))); do pause; done
	done
}

# repeat FUNCTION: at least once, in the background, until the rounds end.
repeat() {
	(
		"$1"
		until [ -e /tmp/stop ]; do "$1"; done
	) &
	jobs="$jobs $!"
}

# figure ROW KEY: what follows KEY in the module's line for ROW.
figure() { sed -n "s/.*nolock: $1\( .*\)\? $2 \([0-9]*\).*/\2/p" /tmp/log; }

# works NAME CONTEXT...: each has both allocated and freed, unless this kernel lacks the first.
works() {
	check=$1
	shift
	if grep -q "nolock: $1 absent" /tmp/log; then
		echo "SKIP $check" >/dev/kmsg
		return
	fi
	for context; do
		expect "$(figure "$context" allocated)" -gt 0
		expect "$(figure "$context" freed)" -gt 0
	done
	echo "PASS $check" >/dev/kmsg
}

no_object_is_lost_or_given_out_twice() {
	expect "$(figure faults count)" = 0
	lacks 'lost at unload|never destroyed' /tmp/log
}

kpool_reports_only_the_objects_that_outlive_a_destroy() {
	# A debug pool also lists their callers, and indents the stacks.
	grep -vE 'destroyed with .* live|leaked .* allocated by|kpool: debug:  ' /tmp/log >/tmp/rest
	lacks 'kpool: (fast|debug|steady|default)' /tmp/rest
}

objects_pass_between_both_kinds_of_call_and_between_cpus() {
	expect "$(figure to_ordinary count)" -gt 0
	expect "$(figure from_ordinary count)" -gt 0
	[ "$CPUS" = 1 ] || expect "$(figure to_other_cpu count)" -gt 0
}

objects_are_freed_after_their_cache_is_destroyed() { expect "$(figure after_destroy count)" -gt 0; }

limit_refuses_ordinary_calls() { expect "$(figure ordinary_thread refused)" -gt 0; }

threads_and_interrupts_fill_an_arena_without_overlap() {
	expect "$(figure arena_thread count)" -gt 0
	expect "$(figure arena_timer count)" -gt 0
}

steady_consumer_is_refused_less_than_once_in_a_hundred() {
	expect $(($(figure steady refused) * 100)) -lt "$(figure steady asked)"
}

CPUS=$(nproc) jobs=''
insmod /kpool.ko
insmod /kpool_nolock.ko seed="$SEED" ${UNLOCKS:+"unlocks=$UNLOCKS"}
tell steady 125

repeat shrink
[ "$CPUS" = 1 ] || repeat unplug
for n in $(seq "$ROUNDS"); do round "$n"; done
: >/tmp/stop
for job in $jobs; do wait "$job"; done
rmmod kpool_nolock kpool
echo "nolock: took $(cut -d. -f1 /proc/uptime) s of the guest" >/dev/kmsg
dmesg -c >>/tmp/log

check no_object_is_lost_or_given_out_twice kpool_reports_only_the_objects_that_outlive_a_destroy
works calls_work_in_threads_and_hard_irqs thread hardirq ordinary_thread ordinary_timer
works calls_work_under_a_raw_spinlock raw_lock
works calls_work_in_an_nmi nmi
works calls_work_in_a_kprobe_under_a_bins_lock bin_lock
works calls_work_in_a_kprobe_in_the_page_allocator page_alloc page_free
check objects_pass_between_both_kinds_of_call_and_between_cpus limit_refuses_ordinary_calls \
	objects_are_freed_after_their_cache_is_destroyed \
	threads_and_interrupts_fill_an_arena_without_overlap \
	steady_consumer_is_refused_less_than_once_in_a_hundred
