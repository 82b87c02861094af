#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Give a tunnel a peer and a key, and send a packet through it.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

trap 'ip link del tunnel' EXIT
ip link add tunnel up type ovpn-dco
ovpn tunnel
