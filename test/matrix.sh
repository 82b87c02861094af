#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# matrix.sh: run the rows of steps.txt, one for each kind of kernel in docs/kernels.md. Kernels
# that are not cached are built, at some minutes each.
#
#   KERNEL='ROW...'  only these rows
#   JOBS=N           rows at a time (default: one for each core); 1 gives races their best chance
#   PRECOMPILE       as for build.sh (default: tests)

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"

mapfile -t rows < <(awk 'sub(/^row:/, "") && !seen[$1]++ { print $1 }' "$TOP/test/steps.txt")
read -ra wanted <<<"${KERNEL:-${rows[*]}}"
wanted=("${wanted[@],,}")
for row in "${wanted[@]}"; do
	[[ " ${rows[*]} " == *" $row "* ]] || die "KERNEL is one of ${rows[*]}, not '$row'"
done
[[ ${JOBS:-1} =~ ^[1-9][0-9]*$ ]] || die "JOBS is a whole number from 1, not '$JOBS'"

# Every step runs, so that one failure hides no other.
run_row() {
	local log=$OUT/logs/matrix-$1.log verdict=PASS command

	say "Testing $1; log: $log"
	while read -r command; do
		bash -c "$command" </dev/null || { verdict=FAIL && echo "FAIL $command"; }
	done < <(steps_of "row:$1") >"$log" 2>&1
	[ $verdict = PASS ] || grep -aE '^(FAIL|error:) ' "$log" >&2
	echo "$verdict matrix-$1"
	[ $verdict = PASS ]
}

cd "$TOP"
mkdir -p "$OUT/logs"
export -f run_row steps_of say
export PRECOMPILE=${PRECOMPILE-tests}
printf '%s\n' "${wanted[@]}" |
	TOP=$TOP OUT=$OUT xargs -P "${JOBS:-$(nproc)}" -n 1 bash -c 'run_row "$@"' row || exit 1
