#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# files.sh: make the programs and disk images that work/ needs, and print their directory.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

here=$TOP/test/real
PATH+=:/usr/sbin:/sbin

make_files() {
	local applet

	gcc -static -O2 -Wall -Werror -o tool "$here/tool.c"
	gcc -static -O2 -Wall -Werror -o ovpn "$here/ovpn.c" \
		-I "$("$VM/fetch.sh" dkms openvpn-dco)/source/include/uapi"
	# It must have the version of the module.
	cp "$("$VM/fetch.sh" tools jool-tools)/root/usr/bin/jool" .
	find "$("$VM/fetch.sh" dkms iptables-netflow)/root" -name libipt_NETFLOW.so -exec cp {} . \;
	# Debian 12's build of this one is empty.
	find "$("$VM/fetch.sh" tools xtables-addons-common)/root" -name libxt_DNETMAP.so -exec cp {} . \;
	# A static program starts several times faster under emulation.
	cp "$("$VM/fetch.sh" busybox amd64)/busybox" .
	for applet in brctl cat chmod dd grep ln mkdir mount mv ping rm touch umount; do
		ln -s busybox $applet
	done

	truncate -s 1M apfs.img
	# Debian 12's makes nothing smaller than 128 MiB.
	"$("$VM/fetch.sh" tools apfsprogs)/root/usr/sbin/mkapfs" apfs.img
	truncate -s 3M exfat.img
	mkfs.exfat exfat.img >/dev/null
}

need gcc:gcc libc6-dev iproute2:ip iptables:iptables-legacy exfatprogs:mkfs.exfat
dir=$OUT/real/files-$(cat "$here"/{files.sh,tool.c,ovpn.c} | cksum | cut -d' ' -f1)
cached "$dir" make_files
echo "$dir"
