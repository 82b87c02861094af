#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Disturb the stress module's pools until it has done OPS operations or run for TIME seconds.
# The disturbances are paced by operations, so a slow kernel and a fast one see the same mixture.
# shellcheck disable=SC3028 # busybox has RANDOM

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

tell() { put "$*" /proc/kpool_stress; }

# pause N: let the workers do up to N times PACE operations, or until the run ends.
pause() {
	left=$((RANDOM * PACE * $1 / 32768))
	while [ $left -gt 0 ] && [ ! -e /tmp/stop ]; do
		tell wait $((left < 2 * PACE ? left : 2 * PACE))
		left=$((left - 2 * PACE))
	done
}

turn_knobs() {
	tell shrink $RANDOM
	pause 1
	tell limit $((131072 + RANDOM * 12))
	tell handler
	pause 1
	tell stats $RANDOM
	[ -d $KPOOL ] || return 0
	put 1 $KPOOL/pools/limited/shrink
	# The pool may hold too much for this limit. The highest is never refused.
	put $((128 + RANDOM % 384))K $KPOOL/pools/limited/limit 2>/dev/null ||
		put 512K $KPOOL/pools/limited/limit
}

read_files() {
	tell stats $RANDOM
	if [ -d $KPOOL ]; then
		cat $KPOOL/summary $KPOOL/pools/plain/classes $KPOOL/pools/limited/stats >/dev/null
		cat $KPOOL/pools/plain/caches $KPOOL/pools/third/caches >/dev/null
		[ "$debug" = 0 ] || cat $KPOOL/pools/third/callsites >/dev/null
		# This pool comes and goes, so an error is as good as an answer.
		cat $KPOOL/pools/churn/classes $KPOOL/pools/churn/stats >/dev/null 2>&1 || true
	fi
	pause 4
	put 2 /proc/sys/vm/drop_caches
	pause 4
}

churn_pools() {
	tell churn $RANDOM
	pause 4
}

churn_caches() {
	tell visit $RANDOM
	pause 2
}

unplug_a_cpu() {
	pause 16
	online=/sys/devices/system/cpu/cpu$((1 + RANDOM % (CPUS - 1)))/online
	put 0 "$online"
	pause 1
	put 1 "$online"
}

# Filling the machine takes long, so a short run does it once, in its first round.
exhaust() {
	[ "$debug" = 1 ] || tell exhaust "$PACE"
	for _ in 1 2 3 4; do pause 250; done
	[ -e /tmp/stop ] || [ "$debug" = 0 ] || tell exhaust "$PACE"
}

audit() {
	pause 6
	tell audit
}

# repeat FUNCTION: at least once, in the background, until the run ends. A failure ends the run.
repeat() {
	(
		trap ': >/tmp/stop' EXIT
		RANDOM=$((SEED * 16 + $(echo "$jobs" | wc -w)))
		"$1"
		until [ -e /tmp/stop ]; do "$1"; done
	) &
	jobs="$jobs $!"
}

# finished THIRDS: of the whole run.
finished() {
	read -r operations </proc/kpool_stress
	IFS=. read -r now _ </proc/uptime
	if [ -n "${TIME-}" ]; then
		[ $((now - began)) -ge $((TIME * $1 / 3)) ]
	else
		[ "$operations" -gt $((OPS * $1 / 3)) ]
	fi
}

# round DEBUG THIRDS
round() {
	debug=$1 jobs=''
	rm -f /tmp/stop
	insmod /kpool_stress.ko seed=$((SEED * 2 + debug)) debug="$debug" pace=$((PACE / 2)) \
		hot_percent="${HOT:-25}"
	IFS=. read -r began _ </proc/uptime
	tell wait 10000 # enough to meet the first limit, and call the first handler

	repeat turn_knobs
	repeat read_files
	repeat churn_pools
	repeat churn_caches
	repeat audit
	repeat exhaust
	[ "$CPUS" = 1 ] || repeat unplug_a_cpu
	until [ -e /tmp/stop ] || finished "$2"; do tell wait "$PACE"; done
	: >/tmp/stop
	for job in $jobs; do wait "$job"; done

	tell audit 1
	IFS=. read -r now _ </proc/uptime
	echo "stress: took $((now - began)) s" >/dev/kmsg
	dmesg -c >/dev/null
	rmmod kpool_stress
	logged 'stress: every pool emptied'
}

CPUS=$(nproc)
put 4 /proc/sys/vm/drop_caches # no log line for each drop
insmod /kpool.ko
round 0 2
round 1 1
rmmod kpool
