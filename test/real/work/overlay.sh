#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Merge three layers, and copy up, link, move and remove files of the lower ones.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

trap 'cd /; umount /tmp/o/merged 2>/dev/null || true; umount /tmp/o' EXIT
mkdir -p /tmp/o
mount -t tmpfs layers /tmp/o
cd /tmp/o
mkdir -p top/dir bottom/dir bottom/moved bottom/gone upper work merged
echo old >bottom/dir/file
touch top/dir/acl top/dir/hidden bottom/gone/file
ln -s file bottom/dir/link
tool set-acl top/dir/acl
mount -t overlay -o lowerdir=top:bottom,upperdir=upper,workdir=work \
	-o redirect_dir=on,index=on overlay merged

cd merged
tool list dir 4 0
echo new >>dir/file
[ "$(cat dir/link)" = "$(printf 'old\nnew')" ]
chmod 660 dir/acl
tool has-acl ../upper/dir/acl
ln dir/file second
mv moved dir
rm -r dir/hidden gone
tool list dir 4 0
[ "$(cat ../bottom/dir/file)" = old ]
