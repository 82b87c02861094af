// SPDX-License-Identifier: GPL-2.0-only
/*
 * The order in which a new block's objects come out. Where the kernel shuffles a
 * new slab's, so that an attacker cannot tell which lie side by side, so does kpool.
 */
#include <linux/random.h>

#include "block/page.h"
#include "cache/shuffle.h"

#define KPOOL_SHUFFLED		IS_ENABLED(CONFIG_SLAB_FREELIST_RANDOM)
/* A block of several pages has larger objects, and fewer. */
#define KPOOL_MOST_OBJECTS	(PAGE_SIZE / 8)

/* For each power of two n, entries n to 2n - 1 are the numbers below n, in a secret order. */
static u16 orders[KPOOL_SHUFFLED ? 2 * KPOOL_MOST_OBJECTS : 1] __read_mostly;

void kpool_shuffle_init(void)
{
	unsigned int n, i, j;

	for (n = 1; n < ARRAY_SIZE(orders); n *= 2) {
		for (i = 0; i < n; i++) {
			j = reciprocal_scale(get_random_u32(), i + 1);
			orders[n + i] = orders[n + j];
			orders[n + j] = i;
		}
	}
}

/* Make @block's free list of all its entries, the lowest of which is @first. */
void kpool_link_new_block(struct kpool_block *block, void *first, unsigned int stride)
{
	/* A copy stays in registers, whatever the links are written over. */
	const struct __kpool_map map = { .base = __kpool_map.base, .inverse = __kpool_map.inverse };
	unsigned int i, count = block->nr_objects;
	unsigned int n = KPOOL_SHUFFLED ? roundup_pow_of_two(count) : count;
	/* Each block reads the table in an order of its own, and renumbers what it reads. */
	u32 random = KPOOL_SHUFFLED && n > 1 ? get_random_u32() : 0;
	unsigned int from = random & (n - 1), to = random >> 16 & (n - 1);
	const u16 *order = KPOOL_SHUFFLED ? &orders[n] : NULL;
	void *entry, *tail = NULL;

	for (i = 0; i < n; i++) {
		unsigned int number = KPOOL_SHUFFLED ? order[i ^ from] ^ to : i;

		if (number >= count)
			continue;
		entry = first + number * stride;
		if (likely(tail))
			__kpool_link_write(&map, tail, entry);
		else
			block->head = entry;
		tail = entry;
	}
	block->tail = tail;
}
