#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Build the kpool-dkms package in a copy of the tree, and print its path. Run from the top.

set -euo pipefail
umask 022
unset MAKEFLAGS MFLAGS MAKELEVEL DESTDIR PREFIX

if ! command -v dh_dkms >/dev/null; then
	echo "error: first run: sudo apt install build-essential debhelper dh-dkms" >&2
	exit 1
fi

version=$(module/install/version.sh)
out=${KPOOL_OUT:-.build}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$out" "$stage/kpool"
tar -c --exclude-vcs-ignores .gitignore Kbuild README.md dkms.conf debian docs include module |
	tar -xC "$stage/kpool"

# The changelog is written here, so that the version is stated only in the header.
date=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
cat >"$stage/kpool/debian/changelog" <<END
kpool ($version) unstable; urgency=medium

  * Package kpool $version. changelog.md says what is new.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -Rud "@$date")
END

(cd "$stage/kpool" && dpkg-buildpackage --build=binary --no-sign >&2)
mv "$stage/kpool-dkms_${version}_all.deb" "$out"
echo "$out/kpool-dkms_${version}_all.deb"
