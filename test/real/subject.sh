#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# subject.sh NAME: print the modules' files and parameters of a row of subjects.txt, one a line.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

here=$TOP/test/real
read -ra row < <(awk -v name="$1" '$1 == name' "$here/subjects.txt") ||
	die "subjects.txt has no subject '$1'"
if [ "${row[1]}" = kernel ]; then
	find=(find "$("$VM/kernel.sh" generic-6.12)/root/lib/modules")
else
	find=(find "$("$here/dkms.sh" "${row[1]}")" -maxdepth 1)
fi
for word in "${row[@]:2}"; do
	if [[ $word == *=* ]]; then
		echo "$word"
	else
		"${find[@]}" -name "$word.ko" -o -name "$word.ko.xz"
	fi
done
