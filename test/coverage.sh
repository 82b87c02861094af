#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# coverage.sh: line coverage of module/ by the kernel's gcov, over the tests that run on 6.12.
# Prints a figure for each file, the total and the lines missed, and fails below 95%.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/vm/lib.sh"

need gcc:gcov
cd "$TOP"
work=$OUT/coverage status=0
rm -rf "$work"
mkdir -p "$work"

# gcov derives most counts from a few, so an update lost to a race could cover a line falsely.
build=$("$VM/build.sh" 6.12 test/kunit test/guest/*/ docs/example/*/ \
	test/stress/{module,conditions} KPOOL_CHECK=1 KPOOL_GCOV=1 CFLAGS_MODULE=-fprofile-update=atomic)

# cover NAME SCRIPT FILES [BOOT OPTION...]: FILES is the name of an array of what SCRIPT needs.
cover() {
	local -n files=$3

	say "Running $1"
	cp "$2" "$work/covered.sh"
	if ! "$VM/boot.sh" --name "coverage-$1" --quick --timeout 900 --output "$work/$1.base64" \
		"${@:4}" 6.12 test/stress/gcov-guest.sh "$work/covered.sh" "$build/kpool.ko" \
		"${files[@]}" >/dev/null || grep -a 'not ok ' "$OUT/logs/coverage-$1.log" >&2; then
		echo "FAIL coverage-$1"
		status=1
	fi
	[ -s "$work/$1.base64" ] || return 0
	find "$build/module" -name '*.gcda' -delete
	# The tap is linked into kpool.ko too. It is not in module/, so gcov would fail on its counters.
	tr -d '\r' <"$work/$1.base64" | base64 -d | tar -xzC "$build/module" --exclude=tap.gcda
	(cd "$build" && gcov --stdout module/*.gcda module/*/*.gcda) >"$work/$1.gcov"
}

# A line counts as run if any boot ran it, in any file that includes it.
merge() {
	awk -F: '
		$3 == "Source" && $2 == 0 { file = $4 ~ /(^|\/)module\/([a-z]+\/)?[a-z]+\.[ch]$/ && $4 !~ /source-/ ? $4 : ""; sub(/.*module\//, "", file) }
		file == "" || $1 !~ /^ *([0-9]+\*?|#+)$/ { next }
		{
			line = "module/" file ":" $2 + 0
			run[line] += $1 + 0 > 0
			sub(/^[^:]*:[^:]*:[ \t]*/, "")
			text[line] = $0
		}
		END { for (line in run) print line ":" (run[line] > 0) ":" text[line] }' "$work"/*.gcov |
		sort -t: -k1,1 -k2,2n
}

summarise() {
	awk -F: '
		function row(name, run, all) { printf "%-26s %5d of %5d %6.1f%%\n", name, run, all, 100 * run / all }
		$1 != file && NR > 1 { row(file, run, all); run = all = 0 }
		{ file = $1; run += $3; all++; total += $3 }
		END { row(file, run, all); row("total", total, NR); exit total * 100 < NR * 95 }' "$1"
}

# shellcheck disable=SC2034 # cover reads them
{
	kunit=("$build"/test/kunit/*.ko)
	shell=(test/guest/*.sh docs/example/*/*.sh module/tools/kpool-sweep test/sweep/known-*
		"$build"/{docs/example,test/guest}/*/*.ko)
	stress=("$build"/test/stress/*/*.ko)
}
cover kunit test/kunit/guest.sh kunit
cover shell test/guest/main.sh shell \
	--append SUITES=debugfs,callsites,trace,wordcount,examples,cycles,watched,findings,served,sweep
cover stress test/stress/module/guest.sh stress --numa --cpus 4 \
	--append 'SEED=1 OPS=100000 PACE=2000 init_on_free=1'
cover faults test/stress/conditions/faults.sh stress
# This kernel's own reserves are so small that the per-CPU page lists can take them all.
cover machine test/stress/conditions/machine.sh stress --memory 256 \
	--append 'PASSED=200000 sysctl.vm.min_free_kbytes=8192'

merge >"$work/lines"
[ -s "$work/lines" ] || die "no counters came out of the guests"
verdict=PASS
summarise "$work/lines" || verdict=FAIL status=1
echo "Lines missed:"
sed -n 's/^\([^:]*:[0-9]*\):0:/\1: /p' "$work/lines"
echo "$verdict coverage_is_at_least_95_percent"
exit $status
