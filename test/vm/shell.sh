#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Give the terminal to a guest of KERNEL, or of Debian's 6.12, that has kpool loaded.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=${KERNEL:-stock-6.12}
cd "$TOP"
say "Building kpool and the examples for kernel $kernel"
build=$("$VM/build.sh" "$kernel" docs/example/*/ test/guest/modules)
"$VM/boot.sh" --interactive --timeout 86400 "$kernel" test/guest/shell.sh "$build/kpool.ko" \
	"$build"/docs/example/*/*.ko docs/example/*/*.sh "$build/test/guest/modules/buggy.ko"
