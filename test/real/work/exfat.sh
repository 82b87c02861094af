#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Make, rename and remove files, and read one back after a new mount.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

mount_image exfat
cd /tmp/mnt
mkdir dir
echo old >first
echo new >'dir/a name that takes several entries'
mv dir/a* dir/file
rm first
cd /
umount /tmp/mnt

mount -t exfat /dev/ram0 /tmp/mnt
tool list /tmp/mnt/dir 1 0
holds /tmp/mnt/dir/file new
