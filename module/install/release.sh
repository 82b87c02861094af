#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Print the release of the kernel in KDIR, or say how to get its headers.

header=$KDIR/include/generated/utsrelease.h
[ ! -e "$header" ] || exec sed -n 's/^#define UTS_RELEASE "\(.*\)"$/\1/p' "$header"

cat >&2 <<END
error: $KDIR holds no built kernel's headers. For the running kernel:
  Debian, Ubuntu:  sudo apt install build-essential linux-headers-$(uname -r)
  Fedora:          sudo dnf install kernel-devel-$(uname -r)
  Arch:            sudo pacman -S base-devel linux-headers
For another kernel, give its build directory: make KDIR=<directory>
'make demo' and 'make test' need neither, as they bring kernels of their own.
END
exit 1
