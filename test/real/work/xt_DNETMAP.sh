#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Map the source of a ping into a prefix, and read the binding back.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

bindings=/proc/net/xt_DNETMAP/127.1.0.0_30
export XTABLES_LIBDIR="$FILES:/usr/lib/x86_64-linux-gnu/xtables"

trap 'iptables-legacy -t nat -F' EXIT
# The target needs connection tracking, but does not turn it on. The match does.
iptables-legacy -t nat -A POSTROUTING -s 127.0.0.2 -m conntrack --ctstate NEW \
	-j DNETMAP --prefix 127.1.0.0/30
# A packet that meets a half-made prefix would crash the kernel, and hide the hang that follows.
[ -e $bindings ]
answers -I 127.0.0.2 127.0.0.1
holds $bindings '127.0.0.2 -> 127.1.0.*'
