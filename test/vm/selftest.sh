#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Show, in real guests, that kunit.sh goes red for each thing that can go wrong, and says which.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"

failed=()
mkdir -p "$OUT/logs"

# try NAME SUITES STATUS REGEX KERNEL [OPTION...]: kunit.sh exits with STATUS, and says REGEX.
try() {
	local log=$OUT/logs/selftest-$1.txt status=0

	KUNIT_DIR=test/vm/selftest TEST=$2 QUICK='' "$VM/kunit.sh" "${@:5}" --cpus 1 \
		--name "selftest-$1" >"$log" 2>&1 || status=$?
	if [ $status = "$3" ] && grep -qzE "$4" "$log"; then
		echo "PASS harness_$1"
	else
		echo "FAIL harness_$1"
		failed+=("$log")
	fi
}

# A step that only skips has checked nothing, so the second one here is a failure too.
closing_line=$(
	# shellcheck source=test/vm/tally.sh
	. "$VM/tally.sh"
	tally steps 'printf "%s a_case\n" PASS SKIP SKIP FAIL PASS' 'echo SKIP a_case' 2>/dev/null |
		tail -n 1 || echo "status $?"
)
if [ "$closing_line" = $'2 passed, 2 failed, 3 skipped\nstatus 1' ]; then
	echo "PASS harness_counts_every_verdict"
else
	echo "FAIL harness_counts_every_verdict"
	failed+=("$VM/tally.sh")
fi

# Get the kernels first, so that their progress shows.
"$VM/kernel.sh" 7.3 >/dev/null
"$VM/kernel.sh" 6.12 >/dev/null

try refuses_an_unknown_suite pass,nonesuch 1 "no suite matches 'nonesuch'" 7.3
start=$SECONDS
try passes_a_clean_run 'kpool_p*' 0 'PASS kpool_pass.passes.PASS kunit_boot' 7.3
# A guest gets as far as its hang in less time than that whole run took, unless the host gets busy.
patience=$((SECONDS - start + 30))

try catches_a_failed_case fail,pass 1 'FAIL kpool_fail.fails.PASS kpool_pass.*see /' 7.3
try catches_a_missing_result missing,pass 1 'FAIL kpool_missing.never_runs.*see /' 7.3
try catches_a_splat splat 1 'printed a splat; see /' 7.3
try catches_a_hang hang 1 'hanging on purpose.*hung or died; see /' 7.3 --timeout $patience
try catches_a_leak leak 1 'memory leaked; see /.*PASS kpool_leak' 6.12 --memory 256

[ ${#failed[@]} = 0 ] || die "the harness missed something; see ${failed[*]}"
