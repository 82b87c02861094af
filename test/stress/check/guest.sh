#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Use every file of the checker while a watched module is busy, for TIME seconds and at least
# three rounds. Each round loads and unloads the peer, and ends with an audit at a quiet point.
# shellcheck disable=SC2317 # check and repeat call them

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

WATCHED=$KPOOL/pools/kpool_check

tell() { put "$*" /proc/kpool_check; }

now() { cut -d. -f1 /proc/uptime; }

# The peer's files and the passing pool's may go at any moment.
read_files() {
	cat "$KPOOL/summary" "$KPOOL/stacks" "$KPOOL/fail_stack" "$KPOOL/requests" \
		"$KPOOL/findings" "$WATCHED"/call* >/dev/null
	cat "$KPOOL"/pools/*/* >/dev/null 2>&1 || true
	sleep 0.1
}

# A limit below what is held is refused.
refuse_requests() {
	put $(($(pool_stat kpool_check bytes_held) + 2000)) "$WATCHED/limit" 2>/dev/null || true
	for pool in "$KPOOL"/pools/*; do
		put $((n % 7 + 1)) "$pool/fail_nth" 2>/dev/null || true
	done
	put 1 "$KPOOL/pools/guarded/shrink"
	put 1 "$WATCHED/shrink"
	put 0 "$WATCHED/limit"
	sleep 0.3
}

fail_stacks() {
	put 1 "$KPOOL/stacks"
	tell passing_pool 20
	sleep 0.2
	id=$(awk -v n="$n" '{ id[NR] = $1 } END { print NR ? id[n % NR + 1] : 0 }' \
		"$KPOOL/stacks")
	put "$id" "$KPOOL/fail_stack"
	echo "$id" >>/tmp/stacks
	put $((n % 2)) "$KPOOL/stacks"
}

# repeat FUNCTION: at least once, in the background, until the rounds end. It has a count in $n.
repeat() {
	(
		n=$SEED
		"$1"
		until [ -e /tmp/stop ]; do
			n=$((n + 1))
			"$1"
		done
	) &
	jobs="$jobs $!"
}

# One awk gives all the figures, as a process is slow to start under an emulator.
audit() {
	awk '
		FILENAME ~ /check.stats/ && $1 ~ /^(objects|failures)$/ { print }
		FILENAME ~ /check.stats/ && $1 == "bytes_held" { print "rounded_bytes", $2 }
		FILENAME ~ /check.callsites/ { bytes += $1; objects += $2 }
		FILENAME ~ /check.escapes/ { escapes += $1 }
		FILENAME ~ /guarded.stats/ && $1 == "objects" { print "guarded", $2 }
		FILENAME ~ /guarded.callsites/ { guarded += $2 }
		END {
			print "bytes " bytes + 0 "\nobjects " objects + 0
			print "escapes " escapes + 0 "\nguarded " guarded + 0
		}' "$WATCHED/escapes" "$WATCHED/stats" "$WATCHED/callsites" \
		"$KPOOL/pools/guarded/stats" "$KPOOL/pools/guarded/callsites" >/tmp/figures
	audited=0
	while read -r key figure; do
		tell "$key" "$figure"
		audited=$((audited + 1))
	done </tmp/figures
	expect $audited = 8
}

# escaped MODULE LOG: how many escapes it reported when it was unloaded.
escaped() {
	sed -n "s/.*kpool: $1: \([0-9]*\) objects escaped.*/\1/p" "$2" |
		awk '{ sum += $1 } END { print sum + 0 }'
}

# round NAME [PARAMETER]: its log is added to /tmp/NAME.
round() {
	tell start
	insmod /kpool_peer.ko ${2:+"$2"}
	rmmod kpool_peer
	tell free_leaks
	tell stop
	audit
	dmesg -c >>"/tmp/$1"
}

figures_equal_the_ledger_after_every_context_has_run() {
	grep -qE 'threads [1-9].*hard interrupts [1-9].*soft interrupts [1-9]' /tmp/last ||
		fail "a context never ran"
	grep -q '[1-9]' /tmp/stacks || fail "no stack was listed"
	lacks 'check: broken' /tmp/clean /tmp/leak /tmp/abandon /tmp/last
}

nothing_false_is_reported() {
	cat /tmp/clean /tmp/last >/tmp/all
	grep -hv 'kpool: kpool_peer: ' /tmp/leak /tmp/abandon >>/tmp/all
	grep -vE 'objects escaped from|so its limit stays|has no tracepoints' /tmp/all >/tmp/rest
	lacks 'kpool: (kpool_|guarded|passing|default)' /tmp/rest
	lacks 'unseen' /tmp/clean /tmp/leak /tmp/abandon /tmp/last
	expect "$(escaped kpool_check /tmp/last)" = "$(sed -n 's/.*; escapes //p' /tmp/last)"
}

each_object_that_another_module_frees_is_one_escape() {
	for log in /tmp/clean /tmp/leak; do
		gave=$(awk '/peer: gave/ { sum += $NF } END { print sum + 0 }' $log)
		expect "$gave" -gt 0
		expect "$(escaped kpool_peer $log)" = "$gave"
	done
}

planted_leak_is_reported_exactly() {
	for line in 'destroyed with' 'destroyed with 3 objects (120 bytes)' 'leaked' \
		'leaked 120 bytes in 3 objects, allocated by plant_leak'; do
		expect "$(grep -cF "kpool_peer: $line" /tmp/leak)" = "$rounds"
	done
}

module_can_go_while_another_reallocates_its_objects() {
	grep -q 'kpool_peer: leaked' /tmp/abandon || fail "the peer's objects never outlived it"
}

jobs='' rounds=0
insmod /kpool.ko
insmod /kpool_check.ko seed="$SEED"
repeat read_files
repeat refuse_requests
repeat fail_stacks

end=$(($(now) + TIME))
while [ $rounds = 0 ] || [ "$(now)" -lt $end ]; do
	round clean
	round leak leak=1
	round abandon abandon=1
	rounds=$((rounds + 1))
done
: >/tmp/stop
for job in $jobs; do wait "$job"; done
expect "$(pool_stat guarded errors)" = 0
rmmod kpool_check
lacks -v '^(finding name|leak kpool_peer) ' "$KPOOL/findings"
rmmod kpool
dmesg -c >/tmp/last

check figures_equal_the_ledger_after_every_context_has_run nothing_false_is_reported \
	each_object_that_another_module_frees_is_one_escape planted_leak_is_reported_exactly \
	module_can_go_while_another_reallocates_its_objects
