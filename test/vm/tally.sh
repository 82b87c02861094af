# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Running test scripts, and turning their PASS, FAIL and SKIP lines into KTAP. Source it after lib.sh.

# step COMMAND...: one that fails without saying what, or that checks nothing, counts as a failure.
step() {
	local output status=0 began=$SECONDS

	say "== $*"
	output=$("$@") || status=$?
	if ! grep -q '^FAIL ' <<<"$output" && { [ $status != 0 ] || ! grep -q '^PASS ' <<<"$output"; }; then
		output+=${output:+$'\n'}"FAIL $*"
	fi
	# The lock keeps one step's lines together.
	flock "$VM/tally.sh" cat <<<"$output"
	say "== $*: done in $((SECONDS - began)) s"
}

# steps 'COMMAND'...: side by side. Guests also sleep, so there is one more than there are cores,
# unless JOBS says how many.
steps() {
	export -f step say
	printf '%s\n' "$@" | VM=$VM xargs -P "${JOBS:-$(($(nproc) + 1))}" -L 1 bash -c 'step "$@"' step
}

# tally COMMAND...: report on the steps that COMMAND takes, and fail if any check has.
# The kernel's helpers read variables that may be unset.
tally() (
	local source line

	source=$("$VM/fetch.sh" source 6.12)
	set +u -f
	# shellcheck source=/dev/null
	. "$source/tools/testing/selftests/kselftest/ktap_helpers.sh"
	ktap_print_header
	while IFS= read -r line; do
		case $line in
		'PASS '*) ktap_test_pass "${line#* }" ;;
		'SKIP '*) ktap_test_skip "${line#* }" ;;
		'FAIL '*) ktap_test_fail "${line#* }" ;;
		*) printf '# %s\n' "$line" ;;
		esac
	done < <(set -u +f && "$@")
	wait $! || ktap_test_fail "$1 ran to its end"
	ktap_set_plan $((KTAP_TESTNO - 1))
	echo "$KTAP_CNT_PASS passed, $KTAP_CNT_FAIL failed, $KTAP_CNT_SKIP skipped"
	[ "$KTAP_CNT_FAIL" = 0 ]
)
