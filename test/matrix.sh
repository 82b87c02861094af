#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# matrix.sh: for each kind of kernel, build without warnings, and run what docs/kernels.md lists.
# KERNEL=ROW picks one row. Kernels that are not cached are built, at some minutes each.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"

rows=(5.10 stock-5.10 6.1 6.12 7.3 rt kcsan numa up i386 arm64 clang tags kmsan
	gcc14 riscv64 s390x ppc64le misnumbered harness)
if [ -n "${KERNEL-}" ]; then
	[[ " ${rows[*]} " == *" ${KERNEL,,} "* ]] || die "KERNEL is one of ${rows[*]}, not '$KERNEL'"
	rows=("${KERNEL,,}")
fi

# compile KERNEL: kpool, the examples, which include a watched module, and a served one.
# shellcheck disable=SC2317 # step calls it
compile() {
	(cd "$TOP" && "$VM/build.sh" "$1" docs/example/*/ test/guest/served)
}

# Every step runs, so that one failure hides no other.
step() { "$@" || failed=1; }

# exercise KERNEL [BOOT OPTION...]
exercise() {
	step "$VM/kunit.sh" "$@"
	step "$TOP/test/stress/run.sh" "$@"
}

# Without checkers a kernel is fast enough to be interrupted at every instruction too.
exercise_finely() {
	exercise "$@"
	step "$TOP/test/stress/run.sh" "$@" --icount
}

run_row() {
	local failed=0

	case $1 in
	5.10 | 6.1 | 6.12 | kcsan) exercise "$1" ;;
	rt)
		exercise rt
		step "$TOP/test/stress/nolock.sh" rt
		;;
	7.3)
		exercise_finely 7.3
		step "$TOP/test/stress/nolock.sh" 7.3
		step "$TOP/test/stress/nolock.sh" 7.3 --icount
		;;
	i386 | arm64) exercise_finely "$1" ;;
	numa) exercise_finely 7.3 --numa --cpus 4 ;;
	up) exercise_finely up --cpus 1 ;;
	stock-5.10)
		step "$TOP/test/guest/run.sh" "$1"
		step "$TOP/test/embed/run.sh" "$1"
		step "$TOP/test/stress/run.sh" "$1"
		;;
	clang)
		step compile clang
		step "$VM/kunit.sh" clang KPOOL_CHECK=1
		step "$TOP/test/stress/run.sh" clang
		;;
	tags)
		step "$TOP/test/kasan/tags.sh"
		step "$TOP/test/stress/run.sh" clang --mte
		;;
	kmsan) step "$TOP/test/kmsan/run.sh" ;;
	gcc14) step compile headers-amd64 ;;
	riscv64 | s390x | ppc64le) step compile "headers-${1/ppc64le/ppc64el}" ;;
	harness) step "$VM/selftest.sh" ;;
	misnumbered)
		step compile misnumbered-5.10
		step compile misnumbered-7.3
		;;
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
