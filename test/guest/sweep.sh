# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# kpool-sweep; see watched/swept.c and modules/careless.c.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

WORK=/sys/module/swept/parameters/work

disarmed() { [ ! -e $KPOOL ] || expect "$(cat $KPOOL/fail_stack $KPOOL/stacks)" = 0; }

# sweep STATUS ARGUMENT...: it exits with STATUS, and leaves nothing set to fail.
sweep() {
	wanted=$1
	shift
	/kpool-sweep "$@" >/tmp/swept 2>&1 && status=0 || status=$?
	[ "$status" = "$wanted" ] || fail "$check: status $status from '$*': $(cat /tmp/swept)"
	disarmed
}

said() { grep -qE -- "$1" /tmp/swept || fail "$check: no '$1' in: $(cat /tmp/swept)"; }

unsaid() { lacks "$1" /tmp/swept; }

# The function and the status of each run that had a failure. An init function has two names.
runs() {
	sed -nE 's/init_module|[a-z]+_init/init/g; s/^\[[0-9/]*\] [0-9]+ ([a-z]*)[^:,]*(, second)?.*: /\1\2 /p' \
		/tmp/swept | squeezed -
}

# quietly COMMAND...: keep a deliberate splat from the console, where it would fail the boot.
quietly() {
	dmesg -n 1
	"$@"
	dmesg -n 7
}

sweep_passes_a_clean_module_and_keeps_the_log() {
	echo 'a line from before' >/dev/kmsg
	sweep 0 /swept.ko -- sh -c "echo 1 >$WORK"
	expect "$(runs)" = 'init init failed,init init failed,work exit 1,work exit 1'
	said '^Runs: 5 made, 0 not made, 0 left out; 0 did not'
	logged 'a line from before'
	expect ! -e /sys/module/swept
}

sweep_finds_leaks_in_init_and_on_an_error_path() {
	sweep 1 /swept.ko bug=leak -- sh -c "echo 1 >$WORK"
	expect "$(grep -c '^    leak in swept: 1 kmalloc object (24 bytes)' /tmp/swept)" = 2
	said 'to accept: leak swept (swept_init|init_module) after (swept_init|init_module)$'
	said 'to accept: leak swept work after work$'
}

leak_with_no_failure_is_a_finding_once() {
	sweep 1 --once /swept.ko -- sh -c "echo L >$WORK"
	said '^Runs: 1 made'
	sweep 1 /swept.ko -- sh -c "echo L >$WORK"
	said '^Findings: 1 new'
}

two_leaks_through_one_wrapper_are_both_found() {
	sweep 1 /swept.ko bug=wrapper -- sh -c "echo 1 >$WORK"
	said 'leak in swept: .*\(8 bytes\)'
	said 'leak in swept: .*\(4096 bytes\)'
}

loop_that_does_not_unwind_is_found() {
	sweep 1 /swept.ko -- sh -c "echo F >$WORK"
	expect "$(runs)" = 'init init failed,init init failed,fill exit 1,fill, second exit 1'
	said '^Findings: 1 new'
}

ids_are_stable_and_choose_the_runs() {
	sweep 0 --list /swept.ko bug=twice -- sh -c "echo 1 >$WORK"
	id=$(awk '$2 ~ /^work/ { id = $1 } END { print id }' /tmp/swept)
	sweep 1 --only "$id" /swept.ko bug=twice -- sh -c "echo 1 >$WORK"
	said '^    double-free in swept'
	said '^Runs: 2 made, 0 not made, 3 left out'
	sweep 0 --skip="$id" /swept.ko bug=twice -- sh -c "echo 1 >$WORK"
	refuses 'no stack has the ID 12' --only 12 /swept.ko
}

# The sample is a file as release 2.0.0 took it, with a byte-order mark and CRLF. It must never change.
known_file_of_the_first_release_still_works() {
	sweep 0 --known /known-2.0.0 --tap /tmp/tap /swept.ko bug=wrapper,twice -- sh -c "echo 1 >$WORK"
	said '^Findings: 0 new, 3 known'
	expect "$(grep -c '^ok ' /tmp/tap) $(tail -n 1 /tmp/tap)" = '5 1..5'
}

known_file_accepts_only_what_it_names() {
	echo 'leak swept leak<work' >/tmp/known
	sweep 1 --known /tmp/known --tap /tmp/tap /swept.ko bug=wrapper -- sh -c "echo 1 >$WORK"
	said '^Findings: 1 new, 1 known'
	expect "$(grep -c '^not ok ' /tmp/tap)" = 1
	echo 'leak swept' >/tmp/known
	refuses 'has a line that is not .*: leak swept$' --known /tmp/known --tap /tmp/tap /swept.ko
	grep -q '^Bail out! ' /tmp/tap || fail "$check: $(cat /tmp/tap)"
	printf 'l\000e\000' >/tmp/known
	refuses 'UTF-16' --known /tmp/known /swept.ko
	refuses 'is left alone' --tap /swept.ko /swept.ko
}

sweep_says_what_was_not_reached() {
	sweep 2 /swept.ko -- sh -c "[ -e /tmp/once ] || { : >/tmp/once && echo 1 >$WORK; }"
	said '; 2 did not reach their request$'
	said 'to accept: incomplete request - after work$'
	rm /tmp/once
	sweep 2 /swept.ko -- sh -c "[ ! -e /tmp/once ] && : >/tmp/once && echo 1 >$WORK"
	said 'the run failed, although no request was failed'
}

sweep_finds_a_splat() {
	quietly sweep 1 /swept.ko bug=warn -- sh -c "echo 1 >$WORK"
	said '^    warning in swept: WARNING: '
	said 'to accept: warning swept work after work$'
}

# The sweep marks the log before its first run, and after each.
splat_after_the_last_run_is_found() {
	cat >/tmp/late <<-'END'
		mark=$(dmesg | sed -n 's/.*mark 1 of/mark 2 of/p' | tail -n 1)
		{ grep -qF "$mark" /dev/kmsg && echo '<7>WARNING: late' >/dev/kmsg; } &
	END
	sweep 1 --once /swept.ko -- sh /tmp/late
	said '^After the last run:'
	said 'warning in kernel: WARNING: late'
}

sweep_stops_at_a_module_that_stays() {
	sweep 1 /swept.ko bug=pin -- sh -c "echo 1 >$WORK && echo F >$WORK"
	said 'stuck in swept: the module cannot be unloaded$'
	said '2 runs were not tried'
	said 'swept is still loaded'
	put 1 /sys/module/swept/parameters/unpin
	rmmod swept
}

run_that_takes_too_long_is_a_finding() {
	sweep 1 --timeout 3 /swept.ko -- sleep 1000
	said 'hang in kernel: the run took more than 3 seconds'
	said 'found in .*nanosleep'
	expect ! -e /sys/module/swept -a -z "$(pidof sleep)"
}

sweep_says_that_the_log_overflowed() {
	flood="yes '<7>$(printf %0900d 0)' | dd of=/dev/kmsg bs=904 count=300 iflag=fullblock"
	sweep 2 --once /swept.ko -- sh -c "$flood"
	said 'the kernel log overflowed'
	dmesg -c >/dev/null
}

sweep_needs_a_watched_module_or_a_debug_pool() {
	sweep 2 /careless.ko
	said 'careless is not watched, and used no debug pool'
	refuses 'careless is not watched' /swept.ko /careless.ko
	put sloppy /sys/module/kpool/parameters/debug
	sweep 0 /careless.ko
	expect "$(runs)" = 'init init failed,init init failed'
}

sweep_finds_each_fault_in_a_debug_pool() {
	sweep 1 /careless.ko bug=leak
	said 'leak in sloppy: 1 object \(24 bytes\)'
	quietly sweep 1 /careless.ko bug=twice
	said 'double-free in sloppy'
	sweep 1 /careless.ko bug=default
	said 'leak in default: 1 object left in the default pool$'
	sweep 1 /careless.ko bug=pool
	said 'leak in sloppy: 1 pool never destroyed$'
}

# The default pool outlives the module, and so does its quarantine.
write_after_free_in_the_default_pool_is_found() {
	rmmod kpool
	insmod /kpool.ko 'debug=*'
	quietly sweep 1 /careless.ko bug=write
	said 'write-after-free in default'
	insmod /careless.ko bug=write always=1
	rmmod careless
	quietly sweep 0 /careless.ko
	logged 'kpool: default: write after free'
	rmmod kpool
	insmod /kpool.ko
}

sweep_takes_any_file_name() {
	cp /swept.ko "/tmp/-my 'copy'=2.ko"
	(cd /tmp && sweep 0 --once "-my 'copy'=2.ko")
}

# The command has mounted something, and a stack is still set to fail.
sweep_leaves_nothing_at_a_signal() {
	mkdir -p /mnt
	/kpool-sweep /swept.ko -- sh -c "[ \$(cat $KPOOL/fail_stack) = 0 ] && echo 1 >$WORK ||
		{ mount -t tmpfs swept /mnt && : >/tmp/waiting && sleep 1000; }" >/tmp/swept 2>&1 &
	until [ -e /tmp/waiting ]; do kill -0 $! && sleep 0.2; done
	kill $!
	wait $! && status=0 || status=$?
	expect "$status" = 143
	disarmed
	expect ! -e /sys/module/swept -a -z "$(pidof sleep)"
	lacks swept /proc/mounts
	expect -z "$(find /tmp -name 'kpool-sweep.*')"
}

# The sweep signals its runner at the end. This copy gets that signal at the worst moment.
signal_as_the_runner_ends_skips_no_cleaning() {
	# shellcheck disable=SC2016
	sed '/^stop_runner() {$/a [ "${sent-}" ] || { sent=y && : >/tmp/sent && kill $$; }' \
		/kpool-sweep >/tmp/unlucky
	sh /tmp/unlucky --once /swept.ko >/dev/null
	rm /tmp/sent
	disarmed
}

# refuses REGEX ARGUMENT...
refuses() {
	message=$1
	shift
	sweep 2 "$@"
	said "$message"
}

sweep_explains_bad_arguments() {
	sweep 0 --help
	said '^usage: kpool-sweep '
	refuses '^usage: '
	refuses 'there is no option --fast' --fast /swept.ko
	refuses 'whole number of seconds' --timeout 1.5 /swept.ko
	refuses 'swept is named twice' /swept.ko /swept.ko
	refuses 'is served' /served.ko
	refuses 'put -- before a command' /swept.ko ls
	refuses 'there is no file /none.ko' /none.ko
	refuses '/tmp is not a file' /tmp
	refuses 'there is no command nonesuch' /swept.ko -- nonesuch
	refuses '/lib.sh is not a kernel module' /lib.sh
	refuses 'does not load, even with no failure' /watched.ko fail_init=perhaps
	refuses 'gives status 3, even with no failure' /swept.ko -- sh -c 'echo why; exit 3'
	said '^why$'
	expect ! -e /sys/module/swept
}

sweep_leaves_a_module_that_it_did_not_load() {
	insmod /swept.ko
	refuses 'swept is already loaded' /swept.ko
	rmmod swept
}

sweep_explains_what_the_machine_lacks() {
	mkdir -p /etc
	echo 'user:x:1000:1000::/:/bin/sh' >/etc/passwd
	failed_with 'only root can' su user -c '/kpool-sweep /swept.ko'
	rm /etc/passwd
	umount /sys/kernel/debug
	refuses 'debugfs is not mounted' /swept.ko
	mount -t debugfs debug /sys/kernel/debug
	rmmod kpool
	mv /kpool.ko /hidden.ko
	refuses 'kpool is not loaded' /swept.ko
	mv /hidden.ko /kpool.ko
	insmod /kpool.ko
}

insmod /kpool.ko
check sweep_passes_a_clean_module_and_keeps_the_log sweep_finds_leaks_in_init_and_on_an_error_path \
	leak_with_no_failure_is_a_finding_once two_leaks_through_one_wrapper_are_both_found \
	loop_that_does_not_unwind_is_found ids_are_stable_and_choose_the_runs \
	known_file_of_the_first_release_still_works known_file_accepts_only_what_it_names \
	sweep_says_what_was_not_reached sweep_finds_a_splat splat_after_the_last_run_is_found \
	sweep_stops_at_a_module_that_stays run_that_takes_too_long_is_a_finding \
	sweep_says_that_the_log_overflowed sweep_needs_a_watched_module_or_a_debug_pool \
	sweep_finds_each_fault_in_a_debug_pool write_after_free_in_the_default_pool_is_found \
	sweep_takes_any_file_name sweep_leaves_nothing_at_a_signal \
	signal_as_the_runner_ends_skips_no_cleaning sweep_explains_bad_arguments \
	sweep_leaves_a_module_that_it_did_not_load sweep_explains_what_the_machine_lacks
rmmod kpool
