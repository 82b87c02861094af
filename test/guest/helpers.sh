# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034
# What the guest checks share, beyond /lib.sh.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

POOLS=$KPOOL/pools

# puppet COMMAND [TEXT]: see modules/puppet.c.
puppet() { printf %s "${2-1}" >"/sys/module/puppet/parameters/$1"; }

# squeezed FILE: its lines, with one space between columns and a comma between lines.
squeezed() { awk '{ $1 = $1; printf "%s%s", (NR > 1 ? "," : ""), $0 }' "$1"; }

# failed_with MESSAGE COMMAND...: COMMAND fails, and prints the errno's MESSAGE.
failed_with() {
	message=$1
	shift
	! "$@" 2>/tmp/error || fail "${check-}: '$*' succeeded"
	grep -q "$message" /tmp/error || fail "${check-}: '$*' gave '$(cat /tmp/error)'"
}

# send TEXT FILE: write TEXT in one call, and print the error if there is one.
send() { printf %s "$1" >/tmp/sent && dd if=/tmp/sent of="$2" bs=64k status=none; }

# send_bytes TEXT FILE: as send, with \0NNN for any byte.
send_bytes() { printf %b "$1" >/tmp/sent && dd if=/tmp/sent of="$2" bs=64k status=none; }

shrink() { put 1 "$POOLS/$1/shrink"; }

# How many lines kpool has logged during this check, apart from the kernel's about tainting.
kpool_lines() { dmesg | grep -v taint | grep -c 'kpool: ' || true; }
