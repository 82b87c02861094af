#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# judge.sh LOG [EXPECTED]: fail unless a guest's console shows a clean and complete run.
# Lines that match the regular expression EXPECTED are no splat.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"

log=$1
splats='\bBUG[: ]|WARNING:|\[ cut here \]|Oops|Kernel panic|UBSAN:|general protection'
splats+='|INFO: (task|trying)|detected .*stall|kmemleak: (Cannot|Found|Trying)'

# reject CAUSE [PATTERN]: show the log from PATTERN on, or else its end.
reject() {
	if [ -n "${2-}" ]; then
		grep -aF -m1 -A25 -- "$2" "$log" >&2
	else
		tail -n 25 "$log" >&2
	fi
	die "$1; see $log"
}

splat=$(grep -aE "$splats" "$log" | grep -avE "${2:-^$}" | sed -n 1p) || true
[ -z "$splat" ] || reject "the kernel printed a splat" "$splat"
! grep -aq 'unreferenced object' "$log" || reject "memory leaked" 'unreferenced object'
grep -aq 'guest: finished' "$log" || reject "the guest hung or died"
grep -aq 'guest: finished, status 0$' "$log" || reject "the guest's script failed"
