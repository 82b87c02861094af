// SPDX-License-Identifier: GPL-2.0-only
/* The index of raw blocks that are kmalloc memory: adding to it, and growing it. */
#include "block/index.h"
#include "block/request.h"

#define KPOOL_INDEX_FIRST	(KPOOL_INDEX_BUCKET << KPOOL_INDEX_BITS)

static unsigned long first_table[KPOOL_INDEX_FIRST] __cacheline_aligned_in_smp;

unsigned long *kpool_index[KPOOL_INDEX_TABLES] __read_mostly = { first_table };

static noinline bool add_table(unsigned int table, gfp_t gfp)
{
	unsigned long *slots;
	size_t bytes;

	if (check_shl_overflow(sizeof(first_table), table, &bytes) || bytes > INT_MAX)
		return false;

	/* It outlives the request, so it takes no reserves; and only who may sleep can vfree(). */
	gfp = kpool_gfp_shared(kpool_gfp_metadata(gfp)) & ~(__GFP_NOFAIL | __GFP_NORETRY);
	slots = gfpflags_allow_blocking(gfp) ? kvzalloc(bytes, gfp) : kzalloc(bytes, gfp);
	if (slots && cmpxchg(&kpool_index[table], NULL, slots))
		kvfree(slots);
	return READ_ONCE(kpool_index[table]);
}

/* Returns the slot of @block and sets its @position; or NULL, if the index could not grow. */
unsigned long *kpool_index_add(const void *block, gfp_t gfp, unsigned int *position)
{
	unsigned int table, i;
	unsigned long *bucket;

	for (table = 0; READ_ONCE(kpool_index[table]) || add_table(table, gfp); table++) {
		bucket = kpool_index_slot(block, table * KPOOL_INDEX_BUCKET);
		for (i = 0; i < KPOOL_INDEX_BUCKET; i++) {
			if (!READ_ONCE(bucket[i]) &&
			    !cmpxchg_relaxed(&bucket[i], 0, kpool_index_key(block))) {
				*position = table * KPOOL_INDEX_BUCKET + i;
				return &bucket[i];
			}
		}
	}
	return NULL;
}

void kpool_index_exit(void)
{
	unsigned int table;

	for (table = 1; table < KPOOL_INDEX_TABLES; table++)
		kvfree(kpool_index[table]);
}
