#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pack.sh ARCH SCRIPT [FILE...]: print an initramfs that runs SCRIPT, with the FILEs at its root.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"

need cpio:cpio
case $1 in
x86_64 | um) arch=amd64 ;;
*) arch=$1 ;;
esac
busybox=${BUSYBOX:-$("$VM/fetch.sh" busybox "$arch")/busybox}

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir "$root"/{bin,dev,proc,sys,tmp}
cp "$busybox" "$root/bin/busybox"
ln -s busybox "$root/bin/sh"
cp "$2" "$root/script"
cp -rL "$VM"/guest/{init,lib.sh} "${@:3}" "$root"
cd "$root"
find . | cpio --quiet -o -H newc -R 0:0
