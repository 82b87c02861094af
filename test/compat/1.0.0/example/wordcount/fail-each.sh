#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# fail-each.sh POOL COMMAND...: run COMMAND with the debug pool's first allocation failing, then
# with its second, and so on, until a run ends before the failure is due.

knob=/sys/kernel/debug/kpool/pools/$1/fail_nth
shift
n=1
while echo $n >"$knob" || exit; do
	"$@" && status=0 || status=$?
	[ "$(cat "$knob")" = 0 ] || break
	echo "allocation $n failed: status $status"
	n=$((n + 1))
done
echo 0 >"$knob"
exit "$status"
