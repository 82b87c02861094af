# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What both guests source. A ROW is "SUBJECT VARIANT COUNT", as main.c takes it.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

# miss CAUSE: fail this check, but go on with it, so that the table is whole.
miss() {
	echo "missed: ${check-}: $*" >/dev/kmsg
	missed=1
}

# observe SUBJECT VARIANT COUNT...: make each row, unless an earlier check has. This is for
# controls, on which no verdict depends.
observe() {
	prefix="$1 $2"
	shift 2
	for count; do
		file="/tmp/$prefix $count"
		[ ! -e "$file" ] || continue
		put "$prefix $count" /proc/kpool_scale || touch "$file.stopped"
		dmesg -c | tee -a /tmp/log | sed -n "s/.*scale: $prefix $count / /p" >"$file"
	done
}

# measure SUBJECT VARIANT COUNT...: the same, and each must run to its end.
measure() {
	observe "$@"
	shift 2
	for count; do
		[ ! -e "/tmp/$prefix $count.stopped" ] || miss "$prefix $count: it stopped early"
	done
}

# figure ROW KEY
figure() {
	awk -v key="$2" '{ for (i = 1; i < NF; i += 2) if ($i == key) print $(i + 1) }' "/tmp/$1" |
		grep . || fail "${check-}: $1 has no figure $2"
}

# at_most ROW KEY BOUND
at_most() {
	seen=$(figure "$1" "$2")
	[ "$seen" -le "$3" ] || miss "$1: $2 is $seen, above $3"
}

# at_least ROW KEY BOUND
at_least() {
	seen=$(figure "$1" "$2")
	[ "$seen" -ge "$3" ] || miss "$1: $2 is $seen, below $3"
}

# within PERCENT SLACK BASE ROW KEY...: ROW's figures are at most PERCENT of BASE's, plus SLACK.
within() {
	percent=$1 slack=$2 base_row=$3 row=$4
	shift 4
	for key; do
		base=$(figure "$base_row" "$key")
		at_most "$row" "$key" $((base * percent / 100 + slack))
	done
}

unload_is_clean() {
	rmmod kpool_scale kpool
	dmesg | cat /tmp/log - >/tmp/whole_log
	lacks 'lost at unload|never destroyed' /tmp/whole_log
	grep -v 'kpool: retiree' /tmp/whole_log >/tmp/other_pools || true
	lacks 'destroyed with' /tmp/other_pools
}

# judge CHECK...: load the modules, and give each check that $TEST matches a verdict.
judge() {
	checks=''
	for check; do
		# shellcheck disable=SC2254 # it is a pattern
		case $check in ${TEST:-*}) checks="$checks $check" ;; esac
	done
	[ -n "$checks" ] || return 0
	checks="$checks unload_is_clean"
	for check in $checks; do
		echo "PLAN $check"
	done

	# Left to itself, the page allocator keeps many megabytes on each CPU's lists. They do not
	# count as free, and a worker drains them in the midst of some later measurement.
	put 1000 /proc/sys/vm/percpu_pagelist_high_fraction
	insmod /kpool.ko
	insmod /kpool_scale.ko
	sleep 10 # until the boot's workers are done
	status=0
	# Under "if" or "||", the shell would ignore -e within a check too.
	set +e
	for check in $checks; do
		(
			set -e
			missed=''
			"$check"
			[ -z "$missed" ]
		)
		case $? in
		0) echo "PASS $check" >/dev/kmsg ;;
		*) echo "FAIL $check" >/dev/kmsg && status=1 ;;
		esac
	done
	return $status
}
