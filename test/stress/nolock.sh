#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# nolock.sh [KERNEL] [BOOT OPTION...]: stress the calls that take no lock from NMIs, from kprobes
# and under a raw spinlock, and fill shared arenas meanwhile. The default kernel is 7.3.
#
#   ROUNDS=N  of limits and destroys (default 6, which reaches each kind of cache and pool)
#   SEED=N    default 1

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

kernel=7.3 dir=test/stress/nolock rounds=${ROUNDS:-6} seed=${SEED:-1} unlocks=''
if [ $# != 0 ] && [[ $1 != --* ]]; then
	kernel=${1,,}
	shift
fi
for number in "$rounds" "$seed"; do
	[[ $number =~ ^[1-9][0-9]*$ ]] || die "ROUNDS and SEED are whole numbers from 1, not '$number'"
done
name=nolock-$kernel
for option; do
	[[ $option != --@(icount|numa|mte) ]] || name+=${option#-}
done

# find_unlocks MODULE: each call that drops a bin's lock in a refill or a flush, as FUNCTION+OFFSET.
find_unlocks() {
	objdump -dr --prefix-addresses "$1" |
		awk '/R_X86.*spin_unlock/ && at ~ /^<kpool_(bin_take|bins_put)\+/ { print at } { at = $2 }' |
		tr -d '<>' | paste -sd,
}

describe_kernel "$kernel"
need binutils:objdump
build=$("$VM/build.sh" "$kernel" $dir)
[ "$GUEST_ARCH" != x86_64 ] || unlocks=$(find_unlocks "$build/kpool.ko")
if log=$("$VM/boot.sh" --name "$name" --memory 256 --timeout $((240 + rounds * 30)) \
	--append "ROUNDS=$rounds SEED=$seed UNLOCKS=$unlocks" "$@" "$kernel" "$TOP/$dir/guest.sh" \
	"$build"/{kpool,$dir/kpool_nolock}.ko); then
	grep -aoE '\bnolock: .*' "$log" >&2
	grep -aoE '\b(PASS|SKIP) .*' "$log"
	echo "PASS $name"
else
	echo "FAIL $name"
	exit 1
fi
