// SPDX-License-Identifier: GPL-2.0-only
/* kmalloc's loops in a served module. Kbuild renames this file's imports. */
#include "bench.h"

unsigned long pair_SERVED(struct bench *b)
{
	return bench_pairs(b, KMALLOC, BENCH_SIZE, GFP_KERNEL, b->ops);
}

unsigned long pair_SERVED_VAR(struct bench *b)
{
	return bench_pairs(b, KMALLOC_VAR, BENCH_SIZE, GFP_KERNEL, b->ops);
}
