#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Boot Debian's kernel, and have the example count the words of FILE, or of /proc/kallsyms.
# Then find the leaks of a plain module.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"

files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT
if [ -n "${FILE-}" ]; then
	[[ -r $FILE && ! -d $FILE ]] || die "FILE=$FILE is not a file that can be read"
	cat -- "$FILE" >"$files/input"
	"$VM/text.sh" "$files/input" || die "cannot count the words of FILE=$FILE"
fi

say "Building kpool and the examples for Debian's 6.12 kernel"
build=$("$VM/build.sh" stock-6.12 docs/example/{wordcount,leaky})
cp "$build"/{kpool,docs/example/{wordcount/wordcount,leaky/leaky}}.ko \
	"$TOP/module/tools/kpool-sweep" "$files"
say "Booting it in QEMU"
"$VM/boot.sh" --show --timeout 900 stock-6.12 "$TOP/test/guest/demo.sh" "$files"/*
