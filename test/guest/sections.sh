#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# sections.sh: with Debian 13's binutils, a wrapped module must not have two sections of one name.
# The kernel would refuse it.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

build=$("$VM/build.sh" headers-amd64 test/guest/unwrapped)
CROSS_COMPILE=$("$VM/fetch.sh" gcc 14)/root/usr/bin/x86_64-linux-gnu-
export CROSS_COMPILE
status=0
for mode in watch serve; do
	"$build/module/tools/kpool-wrap" $mode "$build"/test/guest/unwrapped/plain{,-$mode}.ko
	twice=$(objdump -h "$build/test/guest/unwrapped/plain-$mode.ko" |
		awk '$1 ~ /^[0-9]+$/ && seen[$2]++ { print $2 }')
	verdict "no_section_is_doubled_by_wrapping_to_$mode" test -z "$twice"
done
exit $status
