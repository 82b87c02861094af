#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Have another network namespace ping its own IPv4 address over IPv6, through NAT64 here.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

trap 'jool instance flush || true; remove_far' EXIT
echo 1 >/proc/sys/net/ipv4/ip_forward
echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
ip -batch - <<END
$(link_to_far)
address add 2001:db8::1/64 dev near
END
ip -netns far -batch - <<END
link set far up
address add 192.0.2.2/24 dev far
address add 2001:db8::2/64 dev far nodad
route add 198.51.100.0/24 via 192.0.2.1
route add 2001:db8:64::/96 via 2001:db8::1
END
jool file handle "${0%/*}/jool.json"
ip netns exec far ping -q -c 1 -W 1 2001:db8:64::192.0.2.2 >/dev/null
