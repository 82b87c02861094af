#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: run /covered.sh, then send out kpool's counters, which outlast its unloading.

sh -e /covered.sh
mkdir /tmp/gcda
# debugfs gives these files no size, so tar cannot read them in place.
find /sys/kernel/debug/gcov -name '*.gcda' | while read -r file; do
	copy=/tmp/gcda/${file##*/module/}
	mkdir -p "${copy%/*}"
	cat "$file" >"$copy"
done
tar -czC /tmp/gcda . | base64 >/dev/ttyS1
