#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [KERNEL] [BOOT OPTION...]: stress kpool in a guest, and print the count of operations.
#
#   TIME=S    run for S seconds of the guest's clock, which under --icount counts instructions
#   OPS=N     or until N operations are done (default: a few seconds' worth on that kernel)
#   SEED=N    default 1
#
# The default kernel is stock-6.12. With no argument, TIME or OPS it makes two short runs: in
# parallel under the sanitizers, then with interrupts between any two instructions.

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
for number in "${TIME:-1}" "${OPS:-1}" "${SEED:-1}"; do
	[[ $number =~ ^(0|[1-9][0-9]*)$ ]] || die "TIME, OPS and SEED are whole numbers, not '$number'"
done

# The operations in a short run, and the fewest that a second may be expected to bring.
case $kernel in
6.12 | kcsan) short=60000 rate=1000 ;;
6.1 | rt) short=200000 rate=2000 ;;
*) short=1000000 rate=10000 ;;
esac
ops=${OPS:-$short}
limit=$((300 + ops / rate))
[ -z "${TIME-}" ] || limit=$((300 + TIME * 2))
name=stress-$kernel
for option; do
	[[ $option != --icount && $option != --numa ]] || name+=${option#-}
	[[ $option != --icount || -z ${TIME-} ]] || limit=$((300 + TIME * 200))
done

build=$("$VM/build.sh" "$kernel" test/stress/module KPOOL_CHECK=1)
if "$VM/boot.sh" --name "$name" --timeout "$limit" \
	--append "SEED=${SEED:-1} OPS=$ops TIME=${TIME-} PACE=$((short / 50))" "$@" "$kernel" \
	"$TOP/test/stress/module/guest.sh" "$build"/{kpool,test/stress/module/kpool_stress}.ko >/dev/null; then
	grep -ao 'stress: [0-9]* operations.*' "$OUT/logs/$name.log" |
		awk '{ print; all += $2 } END { printf "stress: %.0f operations in all\n", all }' >&2
	echo "PASS $name"
else
	echo "FAIL $name"
	exit 1
fi
