#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [KERNEL] [BOOT OPTION...]: stress kpool in a guest, and print the count of operations.
#
#   TIME=S    run for S seconds of the guest's clock, which under --icount counts instructions
#   OPS=N     or until N operations are done (default: a few seconds' worth on that kernel)
#   SEED=N    default 1
#   HOT=P     the percentage of the work that keeps to the fast paths, up to 99 (default 25)
#
# The default kernel is stock-6.12. With no argument, TIME or OPS it makes two short runs: in
# parallel under the sanitizers, then with interrupts between any two instructions. Those need
# --icount, since plain QEMU takes interrupts only at branches.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

if [ $# = 0 ] && [ -z "${TIME-}${OPS-}" ]; then
	status=0
	"$0" 6.12 --quick || status=1
	"$0" stock-6.12 --icount || status=1
	exit $status
fi

kernel=stock-6.12
if [ $# != 0 ] && [[ $1 != --* ]]; then
	kernel=${1,,}
	shift
fi
for number in "${TIME:-1}" "${OPS:-1}" "${SEED:-1}" "${HOT:-1}"; do
	[[ $number =~ ^(0|[1-9][0-9]*)$ ]] ||
		die "TIME, OPS, SEED and HOT are whole numbers, not '$number'"
done
hot=${HOT:-25}
[ "$hot" -lt 100 ] || die "HOT is at most 99, not $hot"

# The operations in a short run, and the fewest that a second may be expected to bring.
case $kernel in
6.12 | kcsan) short=60000 rate=1000 ;;
5.10 | 6.1 | rt | clang) short=200000 rate=2000 ;;
*) short=1000000 rate=10000 ;;
esac
# The stress fills the machine, so that is small. i386 has high memory only above 896 MiB.
case $kernel in
i386) memory=1024 ;;
6.12 | kcsan | arm64 | clang) memory=256 ;;
*) memory=192 ;;
esac
# Disturbances keep their share of the work that is not hot.
short=$((short * 75 / (100 - hot)))
ops=${OPS:-$short}
limit=$((300 + ops / rate))
[ -z "${TIME-}" ] || limit=$((300 + TIME * 2))
name=stress-$kernel
for option; do
	[[ $option != --@(icount|numa|mte) ]] || name+=${option#-}
	[[ $option != --icount || -z ${TIME-} ]] || limit=$((300 + TIME * 200))
done

build=$("$VM/build.sh" "$kernel" test/stress/module KPOOL_CHECK=1)
if log=$("$VM/boot.sh" --name "$name" --timeout "$limit" --memory $memory \
	--append "SEED=${SEED:-1} OPS=$ops TIME=${TIME-} HOT=$hot PACE=$((short / 50))" "$@" "$kernel" \
	"$TOP/test/stress/module/guest.sh" "$build"/{kpool,test/stress/module/kpool_stress}.ko); then
	grep -aoE 'stress: ([0-9]+ operations|limits:|took).*' "$log" | awk '
		$2 == "took" { seconds += $3; next }
		{ print; all += $2 }
		END { printf "stress: %.0f operations in all, in %d s of the guest\n", all, seconds }' >&2
	echo "PASS $name"
else
	echo "FAIL $name"
	exit 1
fi
