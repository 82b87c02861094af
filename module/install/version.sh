#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Print kpool's version, as include/kpool/version.h states it.

sed -nE 's/^#define KPOOL_VERSION_(MAJOR|MINOR|PATCH)[[:space:]]+//p' \
	"$(dirname "$0")/../../include/kpool/version.h" | paste -sd.
