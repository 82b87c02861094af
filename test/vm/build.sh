#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# build.sh KERNEL [DIR...] [VAR=value...]: build kpool.ko for a test kernel, then each DIR apart,
# as a user's module would be, and print the build directory. A warning fails the build.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

[ $# != 0 ] || die "usage: build.sh KERNEL [DIR...] [VAR=value...]"
describe_kernel "$1"
"$TOP/module/install/check-path.sh" "$OUT" "Set KPOOL_OUT to another directory to build in."
"$TOP/module/install/check-path.sh" "$CACHE" "Set KPOOL_CACHE to another directory for kernels."
need rsync:rsync
[ ${#CONFIGS[@]} != 0 ] || need pahole:pahole
kernel=$("$VM/kernel.sh" "$1")
out=$OUT/${1,,}
dirs=()
for arg in "${@:2}"; do
	if [[ $arg == *=* ]]; then
		KMAKE+=("$arg")
		out+=-${arg//[^[:alnum:]_]/}
	else
		dirs+=("${arg%/}")
	fi
done

kbuild() {
	local log=$out/build.log

	if ! "${KMAKE[@]}" -s -C "$kernel/build" W=1 KCFLAGS=-Werror "$@" modules >"$log" 2>&1 ||
		grep -iE 'warning:|error:' "$log" | grep -qv 'differs from the one used'; then
		cat "$log" >&2
		die "the build failed or warned; see $log"
	fi
}

mkdir -p "$out"
exec 9>"$out.lock"
flock 9
cd "$TOP"
rsync -rlpcR --delete --exclude-from=.gitignore Kbuild include module docs test "$out"
kbuild M="$out"
for dir in "${dirs[@]}"; do
	kbuild M="$out/$dir" KPOOL="$out" KBUILD_EXTRA_SYMBOLS="$out/Module.symvers"
done
echo "$out"
