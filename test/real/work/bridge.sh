#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Add a port to a bridge, and have it learn addresses and a multicast group.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

device /dev/net/tun tun
trap 'ip link del br0 2>/dev/null || true; ip link del port0' EXIT
ip link add port0 type dummy
ip link add br0 type bridge
ip link set port0 up
brctl addif br0 port0
ip link set br0 up
tool learn br0 20 1 >/dev/null
echo 1 >/sys/class/net/br0/bridge/stp_state
brctl delif br0 port0
