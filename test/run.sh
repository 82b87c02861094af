#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh: what "make test" does. With TEST set, just those KUnit suites.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"
# shellcheck source=test/vm/tally.sh
. "$VM/tally.sh"

cd "$TOP"
step test/vm/kunit.sh 6.12 --append init_on_alloc=1
if [ -z "${TEST-}" ]; then
	step test/kasan/run.sh
	step test/compile/run.sh
	step test/guest/run.sh
	step test/stress/run.sh
	step test/stress/conditions.sh
	step test/vm/selftest.sh
fi
tally
