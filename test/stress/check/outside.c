// SPDX-License-Identifier: GPL-2.0-only
/* This file is not watched, so kpool learns of its frees only from its probes. */
#include "check.h"

void outside_free(struct kmem_cache *cache, void *p)
{
	if (cache)
		kmem_cache_free(cache, p);
	else
		kfree(p);
}
