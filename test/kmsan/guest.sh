#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: read objects in each state, and count KMSAN's reports.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

parameters=/sys/module/kpool_reads/parameters
status=0

# try STATE REPORTS KIND SIZE...: of the object's two ends, that many are reported.
try() {
	state=$1 reports=$2 kind=$3
	shift 3
	put "$kind" $parameters/kind
	for size; do
		put "$size" $parameters/size
		dmesg -c >/dev/null
		put "$state" $parameters/read
		verdict=PASS
		[ "$(dmesg | grep -c 'BUG: KMSAN')" = "$reports" ] || verdict=FAIL status=1
		echo "$verdict kmsan_gives_${reports}_reports_for_${state}_${kind}_at_$size" >/dev/kmsg
	done
}

# try_each_state KIND SIZE...
try_each_state() {
	try fresh 2 "$@"
	try freed 2 "$@"
	try zeroed 0 "$@"
	try written 0 "$@"
}

insmod /kpool.ko
insmod /kpool_reads.ko

# Small, then from kmalloc and from pages.
try_each_state pool 64 5000 12000
try_each_state debug_pool 64
try_each_state cache 64
try_each_state arena 64 12000
try fresh 0 constructed 64

rmmod kpool_reads kpool
exit $status
