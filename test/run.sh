#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh ['COMMAND'...]: what "make test" does, with the COMMANDs as further steps. With TEST set,
# just those KUnit suites. It builds one kernel, 6.12, and downloads Debian's.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"
# shellcheck source=test/vm/tally.sh
. "$VM/tally.sh"

# The longest come first, so that no core waits at the end.
all=('test/vm/kunit.sh 6.12 --append init_on_alloc=1 KPOOL_CHECK=1')
[ -n "${TEST-}" ] || all+=(
	'test/guest/run.sh stock-6.12'
	'test/guest/run.sh 6.12'
	'test/stress/run.sh 6.12 --quick'
	test/kasan/run.sh
	test/compat/run.sh
	'test/guest/run.sh stray kbuild demo snippets'
	test/compile/run.sh
)

cd "$TOP"
export PRECOMPILE=1
"$VM/kernel.sh" 6.12 >/dev/null
tally steps "${all[@]}" "$@"
