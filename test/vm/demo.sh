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
build=$("$VM/build.sh" generic-6.12 docs/example/{wordcount,leaky})
cp "$build"/{kpool,docs/example/{wordcount/wordcount,leaky/leaky}}.ko "$files"
say "Booting it in QEMU"
"$VM/boot.sh" --show --timeout 900 generic-6.12 "$TOP/test/guest/demo.sh" "$files"/*

use_virtme
command='echo ada >/sys/module/leaky/parameters/add'
printf '\n== %s\n\n$ %s\n' "Failing each of its allocations in turn finds a leak on an error path" \
	"kpool-sweep --vm leaky.ko -- sh -c '$command'"
image=$("$VM/kernel.sh" generic-6.12)/image
cd "$build/docs/example/leaky"
! "$build/module/tools/kpool-sweep" --vm="$image" leaky.ko -- sh -c "$command" | tee "$files/swept" ||
	die "the sweep found nothing"
grep -q 'allocated by new_account.*(leaky.c:[0-9]' "$files/swept" || die "the sweep missed the leak"
