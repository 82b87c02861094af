#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run.sh [CHECK...]: "kpool-sweep --vm" on modules that were built without kpool. guest/sweep.sh has
# what needs no host. The default is every check; "small" is the one that CI runs.

# The checks are called by name.
# shellcheck disable=SC2317
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

build=$("$VM/build.sh" generic-6.12 test/sweep)
image=$("$VM/kernel.sh" generic-6.12)/image
use_virtme
modules=$build/test/sweep
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
WORK='echo 1 >/sys/module/swept/parameters/work'
KPOOL=/sys/kernel/debug/kpool

# sweep STATUS ARGUMENT...
sweep() {
	local status=0

	timeout 600 "$build/module/tools/kpool-sweep" --vm="$image" "${@:2}" >said 2>&1 </dev/null ||
		status=$?
	[ "$status" = "$1" ] || { cat said >&2 && say "status $status, and not $1" && false; }
}

said() { grep -qE -- "$1" said || { cat said >&2 && say "that has no '$1'" && false; }; }

# line MODULE COMMENT: the place of that comment in its source.
line() { echo "$1.c:$(grep -nF "/* $2 */" "$TOP/test/guest/watched/$1.c" | cut -d: -f1)[,)]"; }

# The names would make a directive of TAP, and a command in a shell.
crash_is_named_and_the_sweep_goes_on() {
	# shellcheck disable=SC2016
	local name='a b#SKIP $(touch run)"'\' here=$PWD

	mkdir "$name" && cp "$modules/swept.ko" "$name/$name.ko" && cd "$name" &&
		printf '#!/bin/sh\n! touch written && : >/tmp/scratch && %s\n' "$WORK" >"$name.sh" &&
		chmod +x "$name.sh" &&
		sweep 1 --tap result "$name.ko" bug=oops,leak -- "./$name.sh" &&
		said "^      allocated by .*$(line swept first)" &&
		said "^\[5/5\] [0-9]+ work.*$(line swept second).*: crashed" &&
		said "^      found in work.*$(line swept oops)" &&
		said '^Runs: 5 made, 0 not made' && said '^    fill\+.*swept.c:[0-9]+\): __kmalloc_cache' &&
		[ "$(grep -c '^not ok' result) $(tail -n 1 result)" = '2 1..5' ] &&
		[ -z "$(find "$here" -name run -o -name written)" ]
}

crash_in_init_is_followed_by_a_new_boot() {
	sweep 1 "$modules/swept.ko" bug=early -- sh -c "$WORK" && said '^    crash in swept: kernel BUG' &&
		said '^\[5/5\] .*: exit [12]$' && said '^Findings: 1 new'
}

mutex_that_stays_held_is_a_hang() {
	sweep 1 --timeout 5 "$modules/swept.ko" bug=mutex -- sh -c "$WORK" &&
		said '^    hang in swept' && said "^      found in .*$(line swept hang)"
}

spinning_with_interrupts_off_is_a_hang() {
	sweep 1 --timeout 5 "$modules/swept.ko" bug=spin -- sh -c "$WORK" &&
		said '^    hang in swept' && said '^      found in work\+' && said '^Findings: 1 new'
}

each_finding_has_its_line() {
	local mistake commands=''

	for mistake in 'kmalloc '{leak,twice,middle,overrun,write,atomic} 'huge kfree'; do
		commands+="echo $mistake >/sys/module/faulty/parameters/work;"
	done
	sweep 1 --once "$modules/faulty.ko" -- sh -c "$commands" && said '^Findings: 7 new' || return
	for mistake in double-free interior-free wrong-free; do
		grep -A3 "^    $mistake in" said | grep -qE "found in .*$(line faulty "$mistake")" || return
	done
	for mistake in leak overrun write-after-free; do
		grep -A1 "^    $mistake in" said | grep -qE "$(line faulty allocation)" || return
	done
	grep -A1 '^    atomic in' said | grep -qE "$(line faulty atomic)"
}

command_that_works_only_once_gets_a_new_boot() {
	sweep 1 "$modules/swept.ko" bug=twice -- sh -c "! mkdir /tmp/kpool-once || $WORK" &&
		said '; 0 did not reach' && said '^    double-free in swept'
}

# The second run of a boot frees twice, and makes no request of swept's. The next boot is clean.
finding_of_a_run_that_is_made_again_is_kept() {
	local twice='echo kmalloc twice >/sys/module/faulty/parameters/work'
	local command="if mkdir /tmp/kpool-once; then $WORK; else $twice; fi" id

	sweep 0 --list "$modules"/{faulty,swept}.ko -- sh -c "$command" &&
		id=$(awk '$2 ~ /^work/ { print $1; exit }' said) &&
		sweep 1 --only "$id" "$modules"/{faulty,swept}.ko -- sh -c "$command" &&
		said '^    double-free in faulty: .*not after a new boot'
}

# With a stack set to fail, the command does no work in the first run of a boot.
warning_outlasts_a_second_try_that_is_not_reached() {
	local command="if [ \$(cat $KPOOL/fail_stack) = 0 ] || [ -e /tmp/kpool-ran ]; then $WORK; fi"

	echo 'incomplete request - after *' >known
	sweep 1 --known known "$modules/swept.ko" bug=warn -- sh -c "$command; : >/tmp/kpool-ran" &&
		said '^    warning in swept: .*not after a new boot'
}

findings_outlast_a_guest_that_does_not_boot_again() {
	mkdir bin && printf '#!/bin/sh\nmkdir %s/booted && exec %s "$@"\n' "$PWD" \
		"$(command -v virtme-run)" >bin/virtme-run && chmod +x bin/virtme-run &&
		PATH=$PWD/bin:$PATH sweep 1 "$modules/swept.ko" bug=warn -- sh -c "$WORK" &&
		said '^    warning in swept' && said 'the guest did not boot'
}

requests_of_a_watched_library_do_not_vouch_for_its_client() {
	mkdir -p bare/module && cp -r "$build/module/tools" bare/module && cp "$build/kpool.ko" bare &&
		rm bare/module/tools/kpool-wrap && cp "$modules/client.ko" bare &&
		"$build/module/tools/kpool-wrap" watch {"$modules",bare}/library.ko &&
		build=$PWD/bare sweep 2 bare/client.ko && said 'client is not watched'
}

library_is_swept_only_if_it_is_named() {
	sweep 2 "$modules/client.ko" && said 'client made no request .*depends on too: library$' &&
		sweep 0 "$modules"/{library,client}.ko && said '^\[2/2\] [0-9]+ library_open.*init failed' &&
		sweep 2 "$modules"/{client,library}.ko && said 'so name .*library.ko before that'
}

# Its linker leaves some sections apart that an older one merges, and the kernel refuses those.
module_that_debian_13s_binutils_wrap_loads() {
	CROSS_COMPILE=$("$VM/fetch.sh" gcc 14)/root/usr/bin/x86_64-linux-gnu- \
		sweep 0 --once "$modules"/{library,client}.ko
}

# Whichever signal it gets, the guest goes. Only SIGKILL leaves the directory.
interrupted_sweep_leaves_no_guest() {
	local signal sweep dir

	for signal in TERM KILL; do
		"$build/module/tools/kpool-sweep" --vm="$image" "$modules/swept.ko" -- \
			sh -c "$WORK || sleep 3" >said 2>&1 &
		sweep=$!
		until grep -q '^\[4/5' said; do kill -0 "$sweep" && sleep 0.2 || return; done
		dir=$(pgrep -aP "$sweep" -f sweep-vm | grep -o '/tmp/kpool-sweep\.[^ ]*') &&
			pgrep -f "qemu.*$dir" >/dev/null && kill "-$signal" "$sweep" || return
		wait "$sweep" 2>/dev/null
		[ "$signal" = TERM ] || { sleep 10 && rm -r "$dir"; }
		[ ! -e "$dir" ] && ! pgrep -f "$dir" || return
	done
}

what_the_host_lacks_is_named() {
	PATH=/usr/bin:/bin sweep 2 "$modules/swept.ko" && said 'install the packages virtme-ng' &&
		image='' sweep 2 "$modules/swept.ko" && said 'there is no kernel 6\.12.*--vm=IMAGE' &&
		image=$("$VM/kernel.sh" stock-6.12)/image sweep 2 "$modules/swept.ko" && said 'has no 9p'
}

# This alone tries KVM, where there is any.
guest_boots_whether_kvm_works_or_not() {
	KPOOL_VIRTME_OPTIONS='' sweep 0 --once "$modules/swept.ko"
}

[ "$*" != small ] || set -- crash_is_named_and_the_sweep_goes_on
[ $# != 0 ] || set -- crash_is_named_and_the_sweep_goes_on crash_in_init_is_followed_by_a_new_boot \
	mutex_that_stays_held_is_a_hang spinning_with_interrupts_off_is_a_hang each_finding_has_its_line \
	library_is_swept_only_if_it_is_named interrupted_sweep_leaves_no_guest \
	command_that_works_only_once_gets_a_new_boot what_the_host_lacks_is_named \
	finding_of_a_run_that_is_made_again_is_kept module_that_debian_13s_binutils_wrap_loads \
	warning_outlasts_a_second_try_that_is_not_reached \
	findings_outlast_a_guest_that_does_not_boot_again \
	requests_of_a_watched_library_do_not_vouch_for_its_client guest_boots_whether_kvm_works_or_not
status=0
for check; do
	verdict "$check" "$check"
	cd "$work"
done
exit $status
