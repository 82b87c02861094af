// SPDX-License-Identifier: GPL-2.0-only
/* The index of raw blocks that are kmalloc memory: adding to it, and growing it. */
#include "block/index.h"
#include "block/request.h"

#define KPOOL_INDEX_WINDOW	32	/* the slots of a table that a block may take */
#define KPOOL_INDEX_TABLES	(BIT(KPOOL_INDEX_POS_BITS) / KPOOL_INDEX_WINDOW)

unsigned long kpool_index_first[BIT(KPOOL_INDEX_BITS)] __cacheline_aligned_in_smp;

static unsigned long *tables[KPOOL_INDEX_TABLES] __read_mostly = { kpool_index_first };

static bool add_table(unsigned int table, gfp_t gfp)
{
	unsigned long *slots;
	size_t bytes;

	if (check_shl_overflow(sizeof(kpool_index_first), table, &bytes) || bytes > INT_MAX)
		return false;

	/* It outlives the request, so it takes no reserves; and only who may sleep can vfree(). */
	gfp = kpool_gfp_shared(kpool_gfp_metadata(gfp)) & ~(__GFP_NOFAIL | __GFP_NORETRY);
	slots = gfpflags_allow_blocking(gfp) ? kvzalloc(bytes, gfp) : kzalloc(bytes, gfp);
	if (slots && cmpxchg(&tables[table], NULL, slots))
		kvfree(slots);
	return READ_ONCE(tables[table]);
}

/* The slot at @position for @block, or NULL if there is no such table. */
unsigned long *kpool_index_slot(const void *block, unsigned int position)
{
	unsigned int table = position / KPOOL_INDEX_WINDOW;
	/* Pairs with the cmpxchg() in add_table(). */
	unsigned long *slots = READ_ONCE(tables[table]);

	if (!slots)
		return NULL;
	/* An exclusive or keeps the window inside the table. */
	return slots + (hash_ptr(block, KPOOL_INDEX_BITS + table) ^ position % KPOOL_INDEX_WINDOW);
}

int kpool_index_add_slow(const void *block, gfp_t gfp)
{
	unsigned int position = 1;
	unsigned long *slot;

	for (;;) {
		slot = kpool_index_slot(block, position);
		if (!slot && !add_table(position / KPOOL_INDEX_WINDOW, gfp))
			return -ENOMEM;
		if (!slot)
			continue;
		if (!READ_ONCE(*slot) && kpool_index_claim(slot, block))
			return position;
		position++;
	}
}

void kpool_index_exit(void)
{
	unsigned int table;

	for (table = 1; table < KPOOL_INDEX_TABLES; table++)
		kvfree(xchg(&tables[table], NULL));
}
