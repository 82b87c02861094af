#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# check.sh [KERNEL] [BOOT OPTION...]: stress the checker with two watched modules and debug pools,
# and compare its figures with the modules' own. The default kernel is stock-6.12.
#
#   TIME=N  seconds in the guest (default 15)
#   SEED=N  default 1

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

kernel=stock-6.12 dir=test/stress/check time=${TIME:-15} seed=${SEED:-1}
if [ $# != 0 ] && [[ $1 != --* ]]; then
	kernel=${1,,}
	shift
fi
for number in "$time" "$seed"; do
	[[ $number =~ ^[1-9][0-9]*$ ]] ||
		die "TIME and SEED are whole numbers from 1, not '$number'"
done
name=check-$kernel
for option; do
	[[ $option != --@(icount|numa|mte) ]] || name+=${option#-}
done

build=$("$VM/build.sh" "$kernel" $dir)
if log=$("$VM/boot.sh" --name "$name" --memory 512 --timeout $((400 + time)) \
	--append "TIME=$time SEED=$seed" "$@" "$kernel" "$TOP/$dir/guest.sh" \
	"$build"/{kpool,$dir/kpool_check,$dir/kpool_peer}.ko); then
	grep -aoE '\bcheck: steps .*' "$log" >&2
	grep -aoE '\b(PASS|SKIP) .*' "$log"
	echo "PASS $name"
else
	echo "FAIL $name"
	exit 1
fi
