#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Write a file and a link, and read them back after a new mount.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

# Without this option the driver only reads.
mount_image apfs readwrite
echo new >/tmp/mnt/file
ln -s file /tmp/mnt/link
umount /tmp/mnt

mount -t apfs -o ro /dev/ram0 /tmp/mnt
tool list /tmp/mnt 2 0
holds /tmp/mnt/link new
