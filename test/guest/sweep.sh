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

# The sweep's rows, without their offsets. An init function has two names.
rows() { sed -E '1d; $d; s/\+0x[0-9a-f]+//; s/init_module|[a-z]+_init/init/g' /tmp/swept | squeezed -; }

# quietly COMMAND...: keep a deliberate splat from the console, where it would fail the boot.
quietly() {
	dmesg -n 1
	"$@"
	dmesg -n 7
}

sweep_passes_a_clean_module_and_keeps_the_log() {
	echo 'a line from before' >/dev/kmsg
	sweep 0 /swept.ko -- sh -c "echo 1 >$WORK"
	expect "$(rows)" = 'init init failed -,init init failed -,work exit 1 -,work exit 1 -'
	said '^4 stacks: 0 leaked or splatted, 0 not reached$'
	logged 'a line from before'
	expect ! -e /sys/module/swept
}

sweep_finds_leaks_in_init_and_on_an_error_path() {
	sweep 1 /swept.ko bug=leak -- sh -c "echo 1 >$WORK"
	leak='leaked 24 bytes in 1 objects, allocated by'
	expect "$(rows)" = \
		"init init failed -,init init failed $leak init,work exit 1 -,work exit 1 $leak work"
}

sweep_blames_only_what_the_first_run_lacked() {
	sweep 0 /swept.ko bug=always -- sh -c "echo L >$WORK"
	said '^With no failure: leaked 24 bytes in 1 objects, allocated by work$'
	sweep 1 /swept.ko bug=always -- sh -c "echo 1 >$WORK; echo L >$WORK"
	said '^work.* ok +leaked 48 bytes in 2 objects'
}

sweep_says_what_was_not_reached() {
	sweep 0 /swept.ko -- sh -c "[ -e /tmp/once ] || { : >/tmp/once && echo 1 >$WORK; }"
	said '^work.* not reached +-$'
	said ' 2 not reached$'
}

sweep_finds_a_splat() {
	quietly sweep 1 /swept.ko bug=warn -- sh -c "echo 1 >$WORK"
	said '^work.* exit 1 +WARNING: .*swept'
	said ' 1 leaked or splatted'
}

sweep_stops_at_a_module_that_stays() {
	sweep 1 /swept.ko bug=pin -- sh -c "echo 1 >$WORK"
	said '^work.* exit 1 +the module cannot be unloaded$'
	put 1 /sys/module/swept/parameters/unpin
	rmmod swept
}

sweep_survives_an_overflow_of_the_log() {
	flood="yes '<7>$(printf %0900d 0)' | dd of=/dev/kmsg bs=904 count=300 iflag=fullblock"
	sweep 1 /swept.ko bug=leak -- sh -c "echo 1 >$WORK || { $flood; }"
	said '^work.* the kernel log overflowed.*; leaked 24 bytes in 1 objects'
	dmesg -c >/dev/null
}

sweep_needs_a_watched_module_or_a_debug_pool() {
	sweep 2 /careless.ko
	said 'careless is not watched, and used no debug pool'
	put sloppy /sys/module/kpool/parameters/debug
	sweep 0 /careless.ko
	expect "$(rows)" = 'init init failed -,init init failed -'
}

sweep_finds_each_fault_in_a_debug_pool() {
	sweep 1 /careless.ko bug=leak
	said 'init failed +leaked 24 bytes in 1 objects'
	quietly sweep 1 /careless.ko bug=twice
	said 'init failed +kpool: sloppy[#0-9]*: double free'
	sweep 1 /careless.ko bug=default
	said 'init failed +leaked 1 objects in the default pool$'
	sweep 1 /careless.ko bug=pool
	said 'init failed +pool sloppy[#0-9]* was not destroyed$'
}

sweep_takes_any_file_name() {
	cp /swept.ko '/tmp/-my copy-2.ko'
	(cd /tmp && sweep 0 '-my copy-2.ko')
	said '^2 stacks'
}

# The command signals the sweep while a stack is still set to fail.
sweep_disarms_and_unloads_at_a_signal() {
	sweep 143 /swept.ko -- sh -c \
		"[ \$(cat $KPOOL/fail_stack) = 0 ] && echo 1 >$WORK || kill \$PPID"
	expect ! -e /sys/module/swept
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
	said '^usage: kpool-sweep MODULE.ko'
	refuses '^usage: '
	refuses 'there is no option --fast' --fast /swept.ko
	refuses 'put -- before a command' /swept.ko ls
	refuses 'there is no file /none.ko' /none.ko
	refuses '/tmp is not a file' /tmp
	refuses 'there is no command nonesuch' /swept.ko -- nonesuch
	refuses '/lib.sh does not load' /lib.sh
	refuses 'does not load, even with no failure' /watched.ko fail_init=1
	refuses 'gives status 3, even with no failure' /swept.ko -- sh -c 'echo why; exit 3'
	said '^why$'
	expect ! -e /sys/module/swept
}

sweep_leaves_a_module_that_it_cannot_or_did_not_load() {
	refuses 'cannot unload swept' /swept.ko bug=pin -- sh -c \
		"echo 2 >$POOLS/swept/fail_nth; ! echo 1 >$WORK"
	put 1 /sys/module/swept/parameters/unpin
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
	refuses 'kpool is not loaded' /swept.ko
	insmod /kpool.ko
}

insmod /kpool.ko
check sweep_passes_a_clean_module_and_keeps_the_log sweep_finds_leaks_in_init_and_on_an_error_path \
	sweep_blames_only_what_the_first_run_lacked sweep_says_what_was_not_reached \
	sweep_finds_a_splat sweep_stops_at_a_module_that_stays sweep_survives_an_overflow_of_the_log \
	sweep_needs_a_watched_module_or_a_debug_pool sweep_finds_each_fault_in_a_debug_pool \
	sweep_takes_any_file_name sweep_disarms_and_unloads_at_a_signal sweep_explains_bad_arguments \
	sweep_leaves_a_module_that_it_cannot_or_did_not_load sweep_explains_what_the_machine_lacks
rmmod kpool
