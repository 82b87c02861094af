#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# dkms.sh install|uninstall: hand kpool to DKMS and build it for the kernel in KDIR and each
# that had kpool, or take it back from every kernel. Run from the top of the tree.

set -euo pipefail
PATH+=:/usr/sbin:/sbin

die() {
	echo "error: $*" >&2
	exit 1
}

[ -z "${DESTDIR-}${INSTALL_MOD_PATH-}" ] ||
	die "DKMS works on the running system, and takes no DESTDIR or INSTALL_MOD_PATH"
command -v dkms >/dev/null || die "install DKMS first; its package is named dkms"
[ "$(id -u)" = 0 ] || die "DKMS needs root: sudo make dkms-$1"
! dpkg-query -S /usr/share/kpool/kpool.mk >/dev/null 2>&1 ||
	die "kpool is installed as the package kpool-dkms; upgrade or remove that instead"

version=$(module/install/version.sh)
if [ "$1" = install ]; then
	[ ! -e "/usr/src/kpool-$version/Makefile" ] ||
		die "/usr/src/kpool-$version is a full source tree, and DKMS's copy would replace it; move it"
	release=$(module/install/release.sh)
	had_kpool=$(find /lib/modules/ -name 'kpool.ko*' -type f | cut -d/ -f4 | sort -u)
fi

# Every earlier build goes: even one of this version may be of other source.
for old in /var/lib/dkms/kpool/*/source; do
	[ ! -L "$old" ] || dkms remove "kpool/$(basename "${old%/*}")" --all
done
module/install/install.sh remove-source
[ "$1" = install ] || exit 0

# So does what "make install" left, or modprobe might load that instead.
for kernel in $had_kpool; do
	rm -f "/lib/modules/$kernel/updates/kpool.ko"
	[ ! -e "/lib/modules/$kernel/modules.dep" ] || depmod "$kernel"
done
rm -rf "${PREFIX:-/usr}/lib/kpool"

module/install/install.sh add-source
# DKMS 2 would clean and configure a directory that is named to it, which ruins packaged headers.
elsewhere=(--kernelsourcedir "$(realpath "$KDIR")" --no-prepare-kernel)
[[ ! $KDIR -ef /lib/modules/$release/build ]] || elsewhere=()
dkms install "kpool/$version" -k "$release" "${elsewhere[@]}"
for kernel in $had_kpool; do
	[ "$kernel" = "$release" ] || dkms install "kpool/$version" -k "$kernel" ||
		echo "warning: kernel $kernel no longer has kpool; DKMS says why above" >&2
done
