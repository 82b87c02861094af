#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# lint.sh [CHECK...]: the static checks, on the whole tree. Each passes only if it prints nothing.

# The checks are called by name.
# shellcheck disable=SC2317
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"

checks=(checkpatch shell kernel_doc warnings_and_sparse layers)
[ $# != 0 ] || set -- "${checks[@]}"
for check; do
	[[ $check != *' '* && " ${checks[*]} " == *" $check "* ]] ||
		die "there is no check '$check'; choose from: ${checks[*]}"
done

cd "$TOP"
# The same build as the tests make, so that neither compiles a file twice.
export PRECOMPILE=1
need perl:perl shellcheck:shellcheck sparse:sparse
scripts=$("$VM/fetch.sh" source 6.12)/scripts
mapfile -t c_files < <(find docs include module test -name '*.[ch]' ! -name '*.mod.c' | sort)
mapfile -t consumers < <(find docs test -name Kbuild -printf '%h\n' | sort)

# What checkpatch cannot judge in one file. A file may also say "checkpatch-ignore: TYPE,TYPE" in
# a comment, with its reason.
ignored_in() {
	case $1 in
	# It takes the layout of TRACE_EVENT() for badly wrapped calls.
	module/trace.h | module/check/events.h) echo OPEN_ENDED_LINE,PARENTHESIS_ALIGNMENT ;;
	*) sed -n 's/.*checkpatch-ignore: \([A-Z_,]*\).*/\1/p' "$1" | paste -sd, ;;
	esac
}

# It is slow to start, so files that ignore the same share a run, up to 40 of them.
checkpatch() {
	local file ignored
	local -A files=()

	for file in "${c_files[@]}"; do
		files[--ignore=$(ignored_in "$file"),]+=" $file"
	done
	for ignored in "${!files[@]}"; do
		xargs -n 40 echo "$ignored" <<<"${files[$ignored]}"
	done | xargs -P "$(nproc)" -L 1 "$scripts/checkpatch.pl" --strict --no-tree --quiet --terse \
		--no-summary --show-types -f
}

shell() {
	find docs module test -type f \( -name '*.sh' -o -name init \) -exec shellcheck -xf gcc {} + &&
		shellcheck -xf gcc dkms.conf .ci/run module/tools/kpool-{sweep,wrap}
}

kernel_doc() { "$scripts/kernel-doc" -none -Wall "${c_files[@]}"; }

# build.sh compiles with W=1, and fails on a warning from the compiler or from sparse.
warnings_and_sparse() {
	"$VM/build.sh" 6.12 "${consumers[@]}" KPOOL_CHECK=1 C=2 >/dev/null
}

layers() {
	local build

	build=$("$VM/build.sh" 6.12 KPOOL_CHECK=1) && test/layers.sh "$build"
}

"$VM/kernel.sh" 6.12 >/dev/null
need rsync:rsync
mkdir -p "$OUT/logs"
status=0
for check; do
	log=$OUT/logs/lint-$check.log
	if "$check" >"$log" 2>&1 && [ ! -s "$log" ]; then
		echo "PASS lint_$check"
	else
		echo "FAIL lint_$check"
		head -n 40 "$log" >&2
		say "see $log"
		status=1
	fi
done
exit $status
