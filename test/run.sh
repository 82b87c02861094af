#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh: what "make test" does. With TEST set, just those KUnit suites.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"
# shellcheck source=test/vm/tally.sh
. "$VM/tally.sh"

# The inline suite skips on most kernels, and must not come to skip on both of these.
# shellcheck disable=SC2317 # step calls it
inline_suite_ran() { grep -q '^PASS kpool_inline\.' "$verdicts" && echo "PASS inline_suite_ran"; }

cd "$TOP"
step test/vm/kunit.sh 6.12 --append init_on_alloc=1
# The checkers turn the inline code off, and init_on_alloc hides what an object was left holding.
step test/vm/kunit.sh 7.3 --append init_on_alloc=0
if [ -z "${TEST-}" ]; then
	step inline_suite_ran
	step test/kasan/run.sh
	step test/compile/run.sh
	step test/guest/run.sh
	step test/compat/run.sh
	step test/stress/run.sh
	step test/stress/conditions.sh
	step test/vm/selftest.sh
fi
tally
