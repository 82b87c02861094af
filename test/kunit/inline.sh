#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# KUnit on a kernel with no checkers, which turn the inline code off, and without init_on_alloc,
# which hides what an object was left holding.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

# The inline suite skips on most kernels, and must not come to skip on this one.
"$VM/kunit.sh" 7.3 --append init_on_alloc=0 |
	awk '{ print } /^PASS kpool_inline\./ { ran = 1 }
	     END { print (ran ? "PASS" : "FAIL"), "inline_suite_ran"; exit !ran }'
