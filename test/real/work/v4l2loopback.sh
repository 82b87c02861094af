#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Write a frame to a video device, and read it back.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

tool video /dev/video0
