#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# scale.sh [KERNEL]: show that costs grow no faster than the work. The default kernel is 7.3.
#
#   TEST=PATTERN    in the environment, run only the checks that match
#   GUEST=NAME      in the environment, boot only "costs" or "smp"
#
# A figure is in instructions for each call, with the loop included, unless its name gives a unit.
# Times are the guest's. A measurement that runs too long stops early, and its check fails; then
# "reached" is below the count. The CPUs of "smp" share one clock, so its instructions are rough.
#
#   Table     Count           Figures
#   meter     microseconds    what is counted of a spin and of a sleep, by the caller and all tasks
#   live      objects         an allocation; a free, with its share of a shrink; bytes for an object
#   churn     objects         an allocation; a free and allocation; a free; bytes held and asked for
#   timer     instructions    how much of a planted time with interrupts off is seen
#   gaps      MiB             the most by which an interrupt was late; "bare" is without kpool
#   names     pools, caches   the mean create and destroy, the last creates and the first destroys
#   retired   pools           the last destroys, and an unrelated create after them
#   limit     typed caches    an allocation at the limit, with its evictions
#   destroy   destroys        the destroy of a cache that was used, and a grace period
#   realloc   KiB             a step of one page, and all that the steps copied
#   turns     KiB             steps to either side of that size, and how many of them moved
#   idle      pools           what they hold in all, and how long after the first was used
#   flood     objects         the pool's peak, and the fall in the machine's free memory

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

kernel=${1:-7.3} dir=test/stress/scale status=0
[[ ${GUEST-} == ?(costs|smp) ]] || die "GUEST is costs or smp"
build=$("$VM/build.sh" "$kernel" $dir)

# guest NAME [BOOT OPTION...]: the guest's figures and checks, then a verdict on the whole boot.
guest() {
	local name=scale-$1 log=$OUT/logs/scale-$1.log verdict=PASS check

	[ "${GUEST:-$1}" = "$1" ] || return 0
	"$VM/boot.sh" --name "$name" --icount --quick --timeout 900 --append "TEST=${TEST-}" "${@:2}" \
		"$kernel" "$TOP/$dir/$1.sh" "$TOP/$dir/figures.sh" \
		"$build"/{kpool,$dir/kpool_scale}.ko >/dev/null || verdict=FAIL status=1
	say "Figures of $name:"
	awk -f "$TOP/$dir/table.awk" "$log" >&2
	sed -n 's/^missed: //p' "$log" >&2
	# A check that the guest did not live to finish has failed too.
	while read -r check; do
		grep -ax "PASS $check" "$log" || echo "FAIL $check"
	done < <(sed -n 's/^PLAN //p' "$log")
	echo "$verdict $name"
}

guest costs --cpus 1 --memory 1536
# With parallel CPUs, a busy host that holds one of them up would hold up every grace period.
guest smp --cpus 4 --memory 512
exit $status
