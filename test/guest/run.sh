#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [SUITE...]: the checks that need a shell in the guest, the demo, and the manual's snippets.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

# A distribution's kernel has to find bugs unaided. The rest gain from KASAN, lockdep and kmemleak.
on_stock=(reports callsites trace)
on_debug=(debugfs wordcount examples cycles)
suites=("${on_stock[@]}" "${on_debug[@]}" demo snippets)

cd "$TOP"
status=0
wanted=" ${*:-${suites[*]}} "
for suite; do
	[[ " ${suites[*]} " == *" $suite "* ]] || die "the guest suites are: ${suites[*]}"
done

verdict() {
	if "${@:2}"; then
		echo "PASS $1"
	else
		echo "FAIL $1"
		status=1
	fi
}

# boot KERNEL SUITE...: run those that are wanted, in one guest.
boot() {
	local kernel=$1 log=$OUT/logs/$1-guest.log chosen='' suite build result=true

	for suite in "${@:2}"; do
		[[ $wanted != *" $suite "* ]] || chosen+=$suite,
	done
	[ -n "$chosen" ] || return 0
	rm -f "$log"
	build=$("$VM/build.sh" "$kernel" docs/example/*/ test/guest/modules) &&
		"$VM/boot.sh" --name "$kernel-guest" --timeout 900 --append "SUITES=$chosen" \
			"$kernel" test/guest/main.sh test/guest/*.sh docs/example/*/*.sh \
			"$build"/{kpool,docs/example/*/*,test/guest/modules/*}.ko >/dev/null ||
		result=false
	grep -asoE '(PASS|FAIL) [a-z_]+' "$log" || true
	verdict "guest_checks_end_cleanly_on_$kernel" $result
}

# shellcheck disable=SC2317
demo() {
	FILE=LICENSE "$VM/demo.sh" | grep -ac "^$(wc -w <LICENSE) words," >/dev/null
}

boot stock-6.12 "${on_stock[@]}"
boot 6.12 "${on_debug[@]}"
[[ $wanted != *" demo "* ]] || verdict demo_counts_as_wc_does demo
[[ $wanted != *" snippets "* ]] || verdict snippets_are_compiled test/guest/snippets.sh
exit $status
