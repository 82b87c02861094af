#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# text.sh FILE: rewrite a copy of a user's text for the word-count example. UTF-16 becomes UTF-8,
# and a byte-order mark goes. Fail, and say why, on text that the example would miscount or refuse.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"

need dos2unix:dos2unix perl:perl
WORD_MAX=$(awk '$2 == "WORD_MAX" { print $3; exit }' "$TOP/docs/example/wordcount/wordcount.c")

LC_ALL=C.UTF-8 dos2unix --force "$1" 2>&1 | sed '/ converting /d' >&2
# shellcheck disable=SC2016
WORD_MAX=$WORD_MAX perl -C0 -ne '
	die "Line $. has a NUL byte, so this is binary, UTF-32, or UTF-16 with no byte-order mark.\n",
		"Convert text to UTF-8 first, for example with: iconv -f UTF-16LE -t UTF-8\n" if /\0/;
	for my $word (/[^\0- ]+/g) {
		die "Line $. has ", length $word, " bytes with no space, and the example takes words of",
			" at most $ENV{WORD_MAX}.\nIt splits only at ASCII spaces, so put some between",
			" the words of a language such as Chinese.\n" if length $word > $ENV{WORD_MAX};
	}' <"$1"
