#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# dkms.sh NAME: build Debian 13's NAME-dkms for generic-6.12 by its dkms.conf, and print the
# directory that holds the modules. They keep their debugging information, and their sources stay.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

# A dkms.conf reads these variables, and sets those in capitals.
# shellcheck disable=SC2034
build() {
	local dkms_tree=$PWD kernel_source_dir=$kernel/build kernelver tree

	kernelver=$(basename "$kernel"/root/lib/modules/*)
	# shellcheck source=/dev/null
	. "$package/source/dkms.conf"
	tree=$PWD/$PACKAGE_NAME/$PACKAGE_VERSION/build
	mkdir -p "$tree"
	cp -a "$package/source/." "$tree"
	# Of its two dozen modules, only one is swept.
	[ "$name" != xtables-addons ] || echo build_DNETMAP=m >"$tree/mconfig"

	say "Building $name-dkms $(cat "$package/version"). Log: $PWD/log"
	(
		cd "$tree"
		MAKEFLAGS="-j$(nproc) CONFIG_DEBUG_INFO_BTF_MODULES="
		export MAKEFLAGS
		[ -z "${PRE_BUILD-}" ] || eval "./$PRE_BUILD" || exit
		eval "${MAKE:-make -C $kernel_source_dir M=$tree}"
	) >log 2>&1 || die "$name-dkms did not build; see $PWD/log"
	find "$tree" -name '*.ko' -exec cp -t . {} +
}

[ $# = 1 ] || die "usage: dkms.sh NAME"
name=$1
[ "$name" != iptables-netflow ] || need iptables libxtables-dev pkgconf:pkg-config
kernel=$("$VM/kernel.sh" generic-6.12)
package=$("$VM/fetch.sh" dkms "$name")
dir=$CACHE/built-$name-$({ realpath "$kernel/image" && cat "$package/version"; } | cksum | cut -d' ' -f1)
cached "$dir" build
echo "$dir"
