#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# build.sh KERNEL [DIR...] [VAR=value...]: build kpool.ko for a test kernel, then each DIR apart,
# as a user's module would be, and print the build directory. A warning fails the build.
#
#   PRECOMPILE=1      in the environment, save time with precompile.sh; it hides a missing #include
#   PRECOMPILE=tests  the same, but only for KUnit, the stress, and builds with KPOOL_CHECK=1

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
		# sparse changes no object, so it shares their directory.
		[[ $arg == C=* ]] || out+=-${arg//[^[:alnum:]_]/}
	else
		dirs+=("${arg%/}")
	fi
done

# kbuild DIR [VAR=value...]. It takes seconds to find nothing to do, so a stamp spares it that.
kbuild() {
	local log=$out/build.log stamp=$out/stamps/${1//\//-}.built
	local KMAKE=("${KMAKE[@]}") PRECOMPILE=${PRECOMPILE-} inputs

	if [ "$PRECOMPILE" = tests ] &&
		[[ $1 == test/@(kunit|stress/*) || $out == *KPOOL_CHECK1* ]]; then
		PRECOMPILE=1
	fi
	precompile "$kernel" "$out"
	inputs="$kernel $sources ${KMAKE[*]} ${*:2}"
	[ "$(cat "$stamp" 2>/dev/null)" != "$inputs" ] || return 0
	# Without the second, kbuild would not notice that the versions of kpool's symbols have changed.
	rm -f "$stamp" "$out/$1/Module.symvers"
	if ! "${KMAKE[@]}" -s -C "$kernel/build" W=1 KCFLAGS=-Werror M="$(realpath "$out/$1")" \
		"${@:2}" modules >"$log" 2>&1 ||
		grep -iE 'warning:|error:' "$log" | grep -qv 'differs from the one used'; then
		cat "$log" >&2
		die "the build failed or warned; see $log"
	fi
	echo "$inputs" >"$stamp"
}

mkdir -p "$out/stamps"
exec 9>"$out.lock"
flock 9
cd "$TOP"
sources=$(find Kbuild include module docs test -type f ! -name '*.md' ! -path 'test/*.sh' \
	! -path test/steps.txt -print0 | sort -z | xargs -0 cksum | cksum)
rsync -rlpcR --delete --exclude-from=.gitignore Kbuild include module docs test "$out"
kbuild .
for dir in "${dirs[@]}"; do
	kbuild "$dir" KPOOL="$out" KBUILD_EXTRA_SYMBOLS="$out/Module.symvers" \
		${KPOOL_SUITES:+"KPOOL_SUITES=$KPOOL_SUITES"}
done
echo "$out"
