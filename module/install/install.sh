#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Put kpool's files under DESTDIR, or take them away. Run from the top of the tree.
#
#   install.sh install|uninstall    kpool.ko and its symbols, for the kernel in KDIR
#   install.sh add-source           the source that DKMS builds from
#   install.sh remove-source
#
# The headers, kpool.mk and the tools come with either, and go with the last that needs them.

set -euo pipefail
umask 022
PATH+=:/usr/sbin:/sbin

prefix=${DESTDIR-}${PREFIX:-/usr}
module_root=${DESTDIR-}${INSTALL_MOD_PATH-}
version=$(module/install/version.sh)
source=${DESTDIR-}/usr/src/kpool-$version

# The headers have a directory to themselves, since -I/usr/include would expose the C library's.
# Those of an older version go first.
add_shared() {
	rm -rf "$prefix/include/kpool"
	find include -name '*.h' -printf '%P\n' | while read -r header; do
		install -Dm644 "include/$header" "$prefix/include/kpool/$header"
	done
	install -Dm644 -t "$prefix/share/kpool" module/install/{kpool.mk,embed.mk,probe.mk,probe.sh,kernel.probes} \
		module/install/{exports.sh,imports.h,failable.h,prototypes.h,wrapper.h,rename.h,request.h}
	install -Dm755 -t "$prefix/share/kpool" module/tools/sweep-*.sh
	install -Dm755 -t "$prefix/bin" module/tools/kpool-{sweep,wrap}
}

remove_shared() {
	[ -d "$prefix/lib/kpool" ] || compgen -G "${source%-*}-*/dkms.conf" >/dev/null ||
		rm -rf "$prefix/include/kpool" "$prefix/share/kpool" "$prefix"/bin/kpool-{sweep,wrap}
}

# DKMS's module would be the one that loads, whatever headers were installed.
refuse_if_under_dkms() {
	local mend='sudo make dkms-uninstall' upgrade='sudo make dkms-install'

	[[ $prefix = "${DESTDIR-}/usr" || -z ${INSTALL_MOD_PATH-} ]] || return 0
	compgen -G "${DESTDIR-}/var/lib/dkms/kpool/*/source" >/dev/null || return 0
	if dpkg-query -S /usr/share/kpool/kpool.mk >/dev/null 2>&1; then
		mend='sudo apt purge kpool-dkms'
		upgrade="make deb && sudo apt install ./.build/kpool-dkms_${version}_all.deb"
	fi
	cat >&2 <<-END
		error: DKMS manages the kpool that is installed, so 'make $1' must leave it alone.
		  To upgrade it:  $upgrade
		  To remove it:   $mend
	END
	exit 1
}

# All kernels share the headers, and a module built with them loads only beside their own release.
name_kernels_left_behind() {
	local module other

	for module in "$module_root"/lib/modules/*/updates/kpool.ko; do
		[ "$module" != "$module_root/lib/modules/$release/updates/kpool.ko" ] || continue
		other=$(modinfo -F version "$module") || continue
		module=${module#"$module_root"}
		[ "$other" = "$version" ] ||
			echo "warning: $module is still kpool $other, and the headers are now $version's. Run:" \
				"sudo make install KDIR=${module%/updates/*}/build" >&2
	done
}

remove_if_empty() { [ ! -d "$1" ] || rmdir --ignore-fail-on-non-empty "$1"; }

case ${1-} in
install)
	refuse_if_under_dkms install
	module/install/check-path.sh "${PREFIX:-/usr}" "Choose another PREFIX."
	release=$(module/install/release.sh)
	install -Dm644 -t "$module_root/lib/modules/$release/updates" kpool.ko
	install -Dm644 -t "$prefix/lib/kpool/$release" Module.symvers module/tools/{serve,watch}-stub.ko
	add_shared
	"${DEPMOD:-depmod}" -b "${module_root:-/}" "$release"
	echo "Installed kpool $version for kernel $release."
	name_kernels_left_behind
	;;
uninstall)
	release=$(module/install/release.sh)
	modules=$module_root/lib/modules/$release
	[ -d "$prefix/lib/kpool/$release" ] || refuse_if_under_dkms uninstall
	rm -rf "$modules/updates/kpool.ko" "$prefix/lib/kpool/$release"
	remove_if_empty "$modules/updates"
	remove_if_empty "$prefix/lib/kpool"
	remove_shared
	[ ! -d "$modules" ] || "${DEPMOD:-depmod}" -b "${module_root:-/}" "$release"
	echo "Removed kpool from kernel $release."
	;;
add-source)
	mkdir -p "$source"
	cp -r --parents --no-preserve=mode Kbuild include module/*.[ch] module/*/*.[ch] \
		module/check/kinds \
		module/install/{parts.mk,probe.mk,probe.sh,kernel.probes,exports.sh} "$source"
	install -D -t "$source/module/install" module/install/{save-symvers,rebuild-consumers}.sh
	sed "s/^PACKAGE_VERSION=.*/PACKAGE_VERSION=\"$version\"/" dkms.conf >"$source/dkms.conf"
	add_shared
	;;
remove-source)
	# Of any version. A tree with a Makefile is someone's own, and no copy made here.
	for copy in "${source%-*}"-*; do
		[[ ! -e $copy/module/install/save-symvers.sh || -e $copy/Makefile ]] || rm -r "$copy"
	done
	remove_shared
	;;
*)
	echo "usage: install.sh install|uninstall|add-source|remove-source" >&2
	exit 1
	;;
esac
