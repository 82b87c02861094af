#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# dkms.sh install|uninstall: hand kpool to DKMS and build it for the kernel in KDIR, or take
# it back from every kernel. Run from the top of the tree.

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
[ ! -e "/usr/src/kpool-$version/Makefile" ] ||
	die "/usr/src/kpool-$version is a full source tree, and DKMS's copy would replace it; move it"
[ "$1" = uninstall ] || release=$(module/install/release.sh)

# Every earlier build goes: even one of this version may be of other source.
for old in $(dkms status -m kpool | grep -oE '^kpool/[^,:]+' | sort -u); do
	dkms remove "$old" --all
done
module/install/install.sh remove-source
[ "$1" = install ] || exit 0

module/install/install.sh add-source
dkms install "kpool/$version" -k "$release" --kernelsourcedir "$(realpath "$KDIR")"
