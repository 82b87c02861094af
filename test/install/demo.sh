#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "make demo" with the files and paths that users have: the right counts, or the cause.

# The checks are called by name.
# shellcheck disable=SC2317
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
cd "$dir"

# refused REGEX VARIABLE=VALUE
refused() { ! make -sC "$TOP" demo "$2" >output 2>&1 && grep -qE "$1" output; }

# One line of 140 kB, which takes three writes.
utf16_with_a_dollar_in_its_name_is_counted() {
	local file="$dir/US\$5 \$(cost) it's.txt"

	{ printf '内存 %.0s' {1..20000} && printf 'café\r\n'; } | iconv -f UTF-8 -t UTF-16 >"$file"
	make -sC "$TOP" demo FILE="$file" >output &&
		grep -qx '20001 words, 2 of them different' output && grep -qx ' *20000 内存' output
}

byte_order_mark_is_no_part_of_a_word() {
	local encoding

	for encoding in UTF-8 UTF-16LE UTF-16BE; do
		printf '\xef\xbb\xbfto bé to' | iconv -f UTF-8 -t "$encoding" >text
		"$VM/text.sh" text && [ "$(<text)" = 'to bé to' ] || return
	done
}

unmarked_or_broken_utf16_is_refused() {
	echo to be | iconv -t UTF-16LE >text
	refused 'Line 1 has a NUL byte.* UTF-16' FILE="$dir/text" || return
	printf '\xff\xfe\x00\xd8a\x00' >text
	refused 'UTF-16 conversion error' FILE="$dir/text"
}

text_without_spaces_is_refused_past_the_longest_word() {
	{ echo title && printf '内%.0s' {1..85}; } >text
	"$VM/text.sh" text && printf x >>text &&
		refused 'Line 2 has 256 bytes with no space' FILE="$dir/text"
}

build_directory_with_a_space_is_named() { refused 'with a space in it' KPOOL_OUT="$dir/a b"; }

status=0
for check in utf16_with_a_dollar_in_its_name_is_counted byte_order_mark_is_no_part_of_a_word \
	unmarked_or_broken_utf16_is_refused text_without_spaces_is_refused_past_the_longest_word \
	build_directory_with_a_space_is_named; do
	if $check; then
		echo "PASS demo_$check"
	else
		echo "FAIL demo_$check"
		tail output >&2
		status=1
	fi
done
exit $status
