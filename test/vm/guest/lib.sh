# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034
# Helpers for guest scripts, which source it as /lib.sh.

KPOOL=/sys/kernel/debug/kpool

fail() {
	echo "FAIL $*" >&2
	exit 1
}

# check FUNCTION...: run each. The verdict goes through the kernel's log, which keeps lines whole.
check() {
	for check; do
		dmesg -c >/dev/null
		"$check"
		echo "PASS $check" >/dev/kmsg
	done
}

# expect A OPERATOR B, as test(1) has them.
expect() { test "$@" || fail "${check-}: expected $*"; }

# refused COMMAND...: it fails, and not for want of a file or a program.
refused() {
	! "$@" 2>/tmp/refusal || fail "${check-}: '$*' succeeded"
	lacks "can't (open|create)|No such file|not found" /tmp/refusal
}

# lacks REGEX FILE...: each can be read, and has no line that matches.
lacks() {
	grep -E "$@" >&2 && grep_status=0 || grep_status=$?
	[ "$grep_status" = 1 ] || fail "${check-}: 'grep -E $*' gave status $grep_status"
}

# eventually COMMAND...: it succeeds once kpool's workers have done their part.
eventually() {
	for _ in $(seq 100); do
		! "$@" || return 0
		sleep 0.1
	done
	fail "${check-}: never true: $*"
}

# logged REGEX: the kernel has said so during this check.
logged() { dmesg | grep -qE "$1" || fail "${check-}: the kernel did not log '$1'"; }

# put VALUE FILE
put() { printf '%s\n' "$1" >"$2"; }

# value KEY FILE: the value on a "key value" line.
value() { awk -v key="$1" '$1 == key { print $2 }' "$2"; }

# pool_stat POOL KEY
pool_stat() { value "$2" "$KPOOL/pools/$1/stats"; }
