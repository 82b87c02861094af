#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Ping through a tunnel to another network namespace.

# shellcheck source=test/real/work/lib.sh
. "${0%/*}/lib.sh"

# Otherwise the far tunnel would go with its namespace or with the module, whichever is first.
trap 'ip -netns far link del tunnel 2>/dev/null || true; remove_far tunnel' EXIT
ip -batch - <<END
$(link_to_far)
link add tunnel up type vxlan id 1 remote 192.0.2.2 dstport 4789
address add 198.51.100.1/24 dev tunnel
END
ip -netns far -batch - <<END
link set far up
address add 192.0.2.2/24 dev far
link add tunnel up type vxlan id 1 remote 192.0.2.1 dstport 4789
address add 198.51.100.2/24 dev tunnel
END
answers 198.51.100.2
