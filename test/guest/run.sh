#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [SUITE...]: the checks that need a shell in the guest, the demo, and the manual's snippets.
# In place of a suite, stock-6.12 or 6.12 stands for its share of them, and stock-5.10 for all.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

# A distribution's kernel has to find bugs unaided. The rest gain from KASAN, lockdep and kmemleak.
on_stock=(reports callsites encodings trace sweep)
on_debug=(debugfs wordcount cycles)
on_both=(examples watched served)
suites=("${on_stock[@]}" "${on_debug[@]}" "${on_both[@]}" stray kbuild demo snippets)
kernels=(stock-6.12 6.12 stock-5.10)

cd "$TOP"
status=0
wanted=" ${*:-${suites[*]}} "
for suite; do
	[[ " ${suites[*]} ${kernels[*]} " == *" $suite "* ]] ||
		die "the guest suites are: ${suites[*]}; and the kernels: ${kernels[*]}"
done

# boot KERNEL SUITE...: run those that are wanted, in one guest.
boot() {
	local kernel=$1 log=$OUT/logs/$1-guest.log chosen='' suite build result=true variables=()

	for suite in "${@:2}"; do
		[[ $wanted != *" $suite "* && $wanted != *" $kernel "* ]] || chosen+=$suite,
	done
	[ -n "$chosen" ] || return 0
	rm -f "$log"
	# Every test on that kernel shares one build.
	[ "$kernel" != 6.12 ] || variables=(KPOOL_CHECK=1)
	build=$("$VM/build.sh" "$kernel" docs/example/*/ test/guest/*/ "${variables[@]}") &&
		"$VM/boot.sh" --name "$kernel-guest" --timeout 900 --one-core --append "SUITES=$chosen" \
			"$kernel" test/guest/main.sh test/guest/*.sh docs/example/*/*.sh \
			module/install/kpool-sweep "$build"/{kpool,docs/example/*/*,test/guest/*/*}.ko >/dev/null ||
		result=false
	grep -asoE '(PASS|FAIL) [a-z_]+' "$log" || true
	verdict "guest_checks_end_cleanly_on_$kernel" $result
}

# shellcheck disable=SC2317
stray() {
	local build

	build=$("$VM/build.sh" stock-6.12 test/guest/modules) &&
		"$VM/boot.sh" --one-core --expect 'cut here|WARNING: .* (free_large_kmalloc|kfree)' \
			stock-6.12 test/guest/stray.sh "$build"/{kpool,test/guest/modules/buggy}.ko >/dev/null
}

# shellcheck disable=SC2317
demo() {
	FILE=LICENSE "$VM/demo.sh" | grep -ac "^$(wc -w <LICENSE) words," >/dev/null
}

# shellcheck disable=SC2317
serve_missing_file() {
	local build kernel output

	build=$("$VM/build.sh" stock-6.12) && kernel=$("$VM/kernel.sh" stock-6.12) &&
		! output=$(flock "$build.lock" make -C "$kernel/build" M="$build/test/guest/served" KPOOL="$build" \
			KPOOL_SERVE='alloc.o absent.o' modules 2>&1) &&
		[[ $output == *'KPOOL_SERVE names absent.o,'* ]]
}

boot stock-6.12 "${on_stock[@]}" "${on_both[@]}"
boot 6.12 "${on_debug[@]}" "${on_both[@]}"
[[ $wanted != *" stock-5.10 "* ]] || boot stock-5.10 "${on_stock[@]}" "${on_debug[@]}" "${on_both[@]}"
[[ $wanted != *" stray "* ]] || verdict kfree_of_a_small_object_only_leaks_it stray
[[ $wanted != *" kbuild "* ]] || verdict serving_a_missing_file_stops_the_build serve_missing_file
[[ $wanted != *" demo "* ]] || verdict demo_counts_as_wc_does demo
[[ $wanted != *" snippets "* ]] || verdict snippets_are_compiled test/guest/snippets.sh
exit $status
