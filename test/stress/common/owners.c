// SPDX-License-Identifier: GPL-2.0-only
/* A bit for each 8 bytes of the machine's memory, set while a caller owns them. Takes no lock. */
#include "common.h"

#include <linux/io.h>
#include <linux/vmalloc.h>

static atomic_long_t *owned;
static size_t nr_words;

/* Returns whether every bit was the opposite of @own before. */
static bool mark(const void *p, size_t size, bool own)
{
	unsigned long bit = virt_to_phys((void *)p) / 8, end = bit + DIV_ROUND_UP(size, 8);
	unsigned long mask, wrong = 0;

	for (; bit < end; bit = round_down(bit, BITS_PER_LONG) + BITS_PER_LONG) {
		atomic_long_t *word = &owned[BIT_WORD(bit)];

		mask = BITMAP_FIRST_WORD_MASK(bit);
		if (BIT_WORD(bit) == BIT_WORD(end - 1))
			mask &= BITMAP_LAST_WORD_MASK(end);
		if (own)
			wrong |= mask & atomic_long_fetch_or(mask, word);
		else
			wrong |= mask & ~atomic_long_fetch_andnot(mask, word);
	}
	return !wrong;
}

/* False if any of these bytes has an owner already. */
bool owners_claim(const void *p, size_t size)
{
	return expect(virt_addr_valid(p) && IS_ALIGNED((unsigned long)p, 8)) &&
	       expect_that(mark(p, size, true), "memory is given out once");
}

void owners_release(const void *p, size_t size)
{
	expect(mark(p, size, false));
}

int owners_init(void)
{
	unsigned long pages = 0;
	int node;

	for_each_online_node(node)
		pages = max(pages, node_end_pfn(node));
	nr_words = pages * (PAGE_SIZE / 8 / BITS_PER_LONG);
	owned = vzalloc(array_size(nr_words, sizeof(*owned)));
	return owned ? 0 : -ENOMEM;
}

void owners_exit(void)
{
	expect(!memchr_inv(owned, 0, nr_words * sizeof(*owned)));
	vfree(owned);
}
