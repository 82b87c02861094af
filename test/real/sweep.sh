#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# sweep.sh NAME [OPTION...]: sweep a subject of subjects.txt in a guest, with those options for
# kpool-sweep. It passes if it finds nothing but what known/NAME accepts.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

[ $# != 0 ] || die "usage: sweep.sh NAME [OPTION...]"
here=$TOP/test/real name=$1 log=$OUT/logs/real-sweep-$1 status=0
read -ra row < <(awk -v name="$name" '$1 == name' "$here/subjects.txt") ||
	die "subjects.txt has no subject '$name'"

kernel=$("$VM/kernel.sh" generic-6.12)
if [ "${row[1]}" = kernel ]; then
	find=(find "$kernel/root/lib/modules")
else
	find=(find "$("$here/dkms.sh" "${row[1]}")" -maxdepth 1)
fi
modules=()
for word in "${row[@]:2}"; do
	[[ $word == *=* ]] || word=$("${find[@]}" -name "$word.ko" -o -name "$word.ko.xz")
	modules+=("$word")
done

kpool=$("$VM/build.sh" generic-6.12)
virtme=$("$VM/fetch.sh" virtme ng)
busybox=$("$VM/fetch.sh" busybox amd64)
FILES=$("$here/files.sh")
export FILES PATH=$virtme/bin:$busybox:$PATH

# shellcheck disable=SC2317 # verdict calls it
sweep() {
	"$kpool/module/tools/kpool-sweep" --vm="$(realpath "$kernel/image")" \
		--known "$here/known/$name" --tap "$log.tap" "$@" "${modules[@]}" \
		-- "$here/work/$name.sh" >"$log.log" 2>&1 </dev/null
}

mkdir -p "$OUT/logs"
verdict "sweep_of_${name//-/_}_finds_only_known_bugs" sweep "${@:2}"
say "The sweep's output is in $log.log"
exit $status
