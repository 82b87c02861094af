# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The kernel's own checks, in a boot that survives an oops and whose CPU 1 is isolated.

# shellcheck source=test/guest/plain.sh
. /plain.sh

said() { dmesg | grep -qE "$1"; }

# is_stopped CALL MESSAGE
is_stopped() {
	for file in plain watched served; do
		use $file
		dmesg -c >/dev/null
		plain overrun "$1"
		eventually said 'end trace|not stopped'
		logged "$2"
		eventually is_gone
		rmmod "$file"
	done
}

is_gone() { ! pidof overrun >/dev/null; }

memset_past_an_object_is_stopped_as_in_a_plain_module() { is_stopped memset 'buffer overflow'; }
copy_past_an_object_is_stopped_as_in_a_plain_module() { is_stopped copy_to_user 'usercopy: Kernel'; }

timer_leaves_an_isolated_cpu_alone() {
	use served
	stay_on_cpu 1
	plain burst kmalloc 64 100
	stay_on_cpu 0
	plain burst kmalloc 64 50
	eventually keeps 100
	shrink served
	expect "$(lists kept)" = 0
	unload_cleanly
}

keeps() { [ "$(lists kept)" = "$1" ]; }

put 0 /proc/sys/kernel/panic_on_oops
insmod /kpool.ko
check timer_leaves_an_isolated_cpu_alone memset_past_an_object_is_stopped_as_in_a_plain_module \
	copy_past_an_object_is_stopped_as_in_a_plain_module
