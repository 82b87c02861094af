#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Account a ping as a flow, change the settings, and export the flow to a port of this machine.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

settings=/proc/sys/net/netflow
export XTABLES_LIBDIR="$FILES"

trap 'iptables-legacy -F OUTPUT' EXIT
iptables-legacy -A OUTPUT -d 127.0.0.2 -j NETFLOW
echo lo:1 >$settings/snmp-rules
answers 127.0.0.2
echo 2048 >$settings/hashsize
grep -q 127.0.0.2 /proc/net/stat/ipt_netflow_flows
echo 1 >$settings/flush
grep -qE '^Export:.* Total [1-9][0-9]* pkts' /proc/net/stat/ipt_netflow
