#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kunit.sh KERNEL [OPTION...] [VAR=value...]: run the KUnit module in a guest, and print PASS,
# FAIL or SKIP for each case. OPTIONs are boot.sh's, and each VAR=value goes to build.sh.
#
#   --only SUITE  build as usual, but run just this suite; it needs Linux 6.6
#   TEST=a,b*     run only these suites, named with or without "kpool_"
#   KUNIT_DIR     where the suites are (default: test/kunit)

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

[ $# != 0 ] || die "usage: kunit.sh KERNEL [OPTION...] [VAR=value...]"
kernel=$1 dir=${KUNIT_DIR:-test/kunit} only='' options=() variables=()
describe_kernel "$kernel"
[ ${#CONFIGS[@]} != 0 ] || die "Debian builds $kernel without KUnit; use ${kernel#*-}"
need python3:python3 jq:jq

name=$(tr -cs '[:alnum:].=_\n' - <<<"$kernel-kunit${2+ ${*:2}}")
shift
while [ $# != 0 ]; do
	case $1 in
	--name) name=$2 && shift ;;
	--only) only=$2 options+=(--append "kunit.filter_glob=kpool_$2") && shift ;;
	--cpus | --memory | --timeout | --append | --expect | --output) options+=("$1" "$2") && shift ;;
	--*) options+=("$1") ;;
	*=*) variables+=("$1") ;;
	*) die "kunit.sh does not understand '$1'" ;;
	esac
	shift
done
log=$OUT/logs/$name.log

# Print the topics that TEST picks.
topics() {
	local all patterns pattern topic found

	all=$(cd "$TOP/$dir" && basename -s _test.c -- *_test.c)
	IFS=', ' read -ra patterns <<<"${TEST:-*}"
	for pattern in "${patterns[@]}"; do
		found=''
		for topic in $all; do
			# shellcheck disable=SC2053
			[[ $topic != ${pattern#kpool_} ]] || { found=1 && echo "$topic"; }
		done
		[ -n "$found" ] || die "no suite matches '$pattern'; there are: ${all//$'\n'/ }"
	done
}

# Have the kernel's parser turn the log into JSON. A module on 6.1 leaves out KTAP's heading.
parse() {
	local tool

	# The parser of 5.10 knows neither KTAP nor skipping.
	tool=$("$VM/fetch.sh" source "${SERIES/5.10/6.12}")/tools/testing/kunit/kunit.py
	{
		grep -aqE '^(\[.*\] )?KTAP version' "$log" ||
			printf 'KTAP version 1\n1..%d\n' ${#suites[@]}
		sed '0,/guest: started/d; s/^\[[ 0-9.]*\] //' "$log"
	} | python3 -B "$tool" parse --json="$log.json"
}

# Give a verdict on each case in the sources, so that one with no result fails.
verdicts() {
	(cd "$TOP/$dir" && grep -Ho 'KUNIT_CASE([a-z0-9_]*' "${suites[@]/%/_test.c}") |
		sed 's/^/kpool_/; s/_test.c:KUNIT_CASE(/./' |
		jq -Rr --slurpfile run "$log.json" '. as $case |
			[$run[0].sub_groups[]? | .name as $suite | .test_cases[] |
			 select($suite + "." + .name == $case).status | select(IN("PASS", "SKIP"))] |
			"\(.[0] // "FAIL") \($case)"'
}

picked=$(topics | sort -u)
mapfile -t suites <<<"$picked"
out=$(KPOOL_SUITES=${suites[*]} "$VM/build.sh" "$kernel" "$dir" "${variables[@]}")
[ -z "$only" ] || suites=("$only")

rm -f "$log" "$log.json"
boot=PASS parsed=1
"$VM/boot.sh" --name "$name" --timeout 900 "${options[@]}" "$kernel" "$TOP/test/kunit/guest.sh" \
	"$out/kpool.ko" "$out/$dir/kpool_test.ko" >/dev/null || boot=FAIL
[ -e "$log" ] || die "the guest did not start"

parse >"$log.parsed" 2>&1 || parsed=''
[ -s "$log.json" ] || echo '{}' >"$log.json"
results=$(verdicts)
printf '%s\n' "$results" "$boot kunit_boot_is_clean"
if [ -z "$parsed" ] || [[ $results == *FAIL* ]]; then
	grep -a -m20 -A4 -E '(EXPECTATION|ASSERTION) FAILED' "$log" >&2 || true
	die "a case failed or gave no result; see $log"
fi
[ $boot = PASS ] || die "the boot was not clean; see $log"
