// SPDX-License-Identifier: GPL-2.0-only
/* The index of raw blocks that are kmalloc memory: growing it, and freeing it. */
#include "block/index.h"
#include "block/request.h"

void *kpool_index_root[BIT(KPOOL_INDEX_TABLE_BITS)] __read_mostly;

/* Add the tables that @block lacks. Returns its leaf, or NULL if there is no memory. */
unsigned long *kpool_index_grow(const void *block, gfp_t gfp)
{
	void *table = kpool_index_root;
	int level;

	/* A table may take the reserves: without it, each object would take a page of them. */
	gfp = kpool_gfp_metadata(gfp) & ~__GFP_NOFAIL;
	for (level = KPOOL_INDEX_LEVELS - 1; level >= 0 && table; level--) {
		size_t bytes = level ? sizeof(kpool_index_root) : BIT(KPOOL_INDEX_LEAF_BITS) / 8;
		void **entry = kpool_index_entry(table, level, block);
		void *new = READ_ONCE(*entry) ? NULL : kzalloc(bytes, gfp);

		if (new && cmpxchg(entry, NULL, new))
			kfree(new);
		table = READ_ONCE(*entry);
	}
	return table;
}

static void free_below(void **table, unsigned int level)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kpool_index_root); i++) {
		void *below = xchg(&table[i], NULL);

		if (below && level)
			free_below(below, level - 1);
		kfree(below);
	}
}

void kpool_index_exit(void)
{
	free_below(kpool_index_root, KPOOL_INDEX_LEVELS - 1);
}
