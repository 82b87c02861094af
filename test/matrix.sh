#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# matrix.sh: on each kind of kernel, build without warnings, then run KUnit and a short stress.
# KERNEL=ROW picks one row. Kernels that are not cached are built, at some minutes each.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"

rows=(6.1 6.12 7.3 rt kcsan numa up i386 arm64)
if [ -n "${KERNEL-}" ]; then
	[[ " ${rows[*]} " == *" ${KERNEL,,} "* ]] || die "KERNEL is one of ${rows[*]}, not '$KERNEL'"
	rows=("${KERNEL,,}")
fi

# Every step runs, so that one failure hides no other.
run_row() {
	local guest=("$1") failed=0

	case $1 in
	numa) guest=(7.3 --numa --cpus 4) ;;
	up) guest=(up --cpus 1) ;;
	esac
	"$VM/kunit.sh" "${guest[@]}" || failed=1
	"$TOP/test/stress/run.sh" "${guest[@]}" || failed=1
	# Without checkers a kernel is fast enough to be interrupted at every instruction too.
	case $1 in
	7.3 | numa | up | i386 | arm64) "$TOP/test/stress/run.sh" "${guest[@]}" --icount || failed=1 ;;
	esac
	return $failed
}

status=0
mkdir -p "$OUT/logs"
for row in "${rows[@]}"; do
	log=$OUT/logs/matrix-$row.log
	say "Testing $row; log: $log"
	if run_row "$row" >"$log" 2>&1; then
		echo "PASS matrix-$row"
	else
		grep -aE '^(FAIL|error:) ' "$log" >&2 || true
		echo "FAIL matrix-$row"
		status=1
	fi
done
exit $status
