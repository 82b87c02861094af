#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# save-symvers.sh DIR: DKMS deletes its build directory, and consumers and kpool-wrap link
# against these files. DIR is where DKMS keeps that kernel's module, so all are removed together.

exec install -Dm644 -t "$1" Module.symvers module/tools/serve-stub.ko module/tools/watch-stub.ko
