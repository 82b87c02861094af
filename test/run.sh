#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [SET...]: run those sets of steps.txt side by side, and print KTAP. The default is what
# "make test" does; with TEST set, that is just those KUnit suites.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"
# shellcheck source=test/vm/tally.sh
. "$VM/tally.sh"

if [ $# = 0 ]; then
	set -- kunit
	[ -n "${TEST-}" ] || set -- kunit test
fi
listed=$(steps_of "$@")
mapfile -t commands <<<"$listed"

cd "$TOP"
export PRECOMPILE=1
[ "$1" != kunit ] || "$VM/kernel.sh" 6.12 >/dev/null
tally steps "${commands[@]}"
