#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# sweep.sh NAME [OPTION...]: sweep a subject of subjects.txt in a guest, with those options for
# kpool-sweep. It must finish, and find each kind of bug that known/NAME has, and nothing else.

# verdict calls the checks.
# shellcheck disable=SC2317
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

[ $# != 0 ] || die "usage: sweep.sh NAME [OPTION...]"
here=$TOP/test/real name=$1 log=$OUT/logs/real-sweep-$1 status=0
known=$here/known/$name
[ -e "$known" ] || known=/dev/null

modules=$("$here/subject.sh" "$name")
mapfile -t modules <<<"$modules"
kernel=$("$VM/kernel.sh" generic-6.12)
kpool=$("$VM/build.sh" generic-6.12)
use_virtme
FILES=$("$here/files.sh")
export FILES

sweep() {
	"$kpool/module/tools/kpool-sweep" --vm="$kernel/image" --timeout 20 --known "$known" \
		--tap "$log.tap" "$@" "${modules[@]}" -- "$here/work/$name.sh" >"$log.log" 2>&1 </dev/null
}

# is_found FINDING FUNCTION
is_found() { grep -A3 "^    known $1 in" "$log.log" | grep -F " $2+0x" >/dev/null; }

mkdir -p "$OUT/logs"
verdict "sweep_of_${name//-/_}_finishes_with_only_known_bugs" sweep "${@:2}"
while read -r finding function; do
	verdict "sweep_of_${name//-/_}_names_the_${finding//-/_}_in_$function" is_found "$finding" "$function"
done < <(awk '/^[a-z]/ && $1 != "incomplete" { sub(/<.*/, "", $3); print $1, $3 }' "$known" | sort -u)
say "The sweep's output is in $log.log"
exit $status
