# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Running test scripts, and counting their PASS, FAIL and SKIP lines. Source it after lib.sh.

verdicts=$(mktemp)
trap 'rm -f "$verdicts" "$verdicts.step"' EXIT

# step COMMAND...: one that fails without saying what, or that checks nothing, counts as a failure.
step() {
	local status=0

	say "== $*"
	"$@" | tee "$verdicts.step" || status=$?
	if ! grep -q '^FAIL ' "$verdicts.step" &&
		{ [ $status != 0 ] || ! grep -q '^PASS ' "$verdicts.step"; }; then
		echo "FAIL $*" | tee -a "$verdicts.step"
	fi
	cat "$verdicts.step" >>"$verdicts"
}

# Print the totals, and fail if anything has.
tally() {
	awk '/^PASS / { passed++ } /^FAIL / { failed++ } /^SKIP / { skipped++ }
	     END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
		   exit failed > 0 }' "$verdicts"
}
