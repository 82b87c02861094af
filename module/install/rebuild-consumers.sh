#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# rebuild-consumers.sh DKMS_TREE KERNEL ARCH: DKMS runs this when it has installed kpool for a
# kernel. Its other modules that use kpool hold the previous kpool's inline code, so build them again.

set -uo pipefail
shopt -s nullglob
tree=$1 kernel=$2 arch=$3

# Keyed by module, the package that has it; and by package, the modules that its own depend on.
declare -A owner needs
for file in "$tree"/*/*/"$kernel/$arch"/module/*.ko*; do
	package=${file#"$tree"/}
	package=${package%/"$kernel"/*}
	owner[$(modinfo -F name "$file")]=$package
	needs[$package]+=" $(modinfo -F depends "$file" | tr , ' ') "
done

# One consumer may link against another, which must then be built first.
consumers() {
	local package module

	for package in "${!needs[@]}"; do
		for module in ${needs[$package]}; do
			echo "${owner[$module]-$package} $package"
		done
	done | tsort | while read -r package; do
		[[ ${needs[$package]} != *' kpool '* ]] || echo "$package"
	done
}

status=0
for package in $(consumers); do
	action=build
	[[ ! $tree/${package%/*}/kernel-$kernel-$arch -ef $tree/$package/$kernel/$arch ]] || action=install
	echo "Building $package again for $kernel, as it uses kpool."
	dkms unbuild "$package" -k "$kernel/$arch" && dkms $action "$package" -k "$kernel/$arch" && continue
	echo "error: $package does not build with this kpool. When that is mended, run:" \
		"sudo dkms $action $package -k $kernel" >&2
	status=1
done
exit $status
