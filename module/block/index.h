/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The index of raw blocks that are kmalloc memory.
 *
 * Such a block has only its header to show that it is kpool's, and the bytes
 * before one of the kernel's objects may be a user's. So its address is also
 * kept in a slot here. The header says which slot to look in, and no header can
 * make a slot hold the address of an object that is not kpool's.
 *
 * The index is a series of tables, each twice the size of the one before, which
 * stay until kpool is unloaded. A block takes the first free slot in its bucket
 * of the first table that has one. Nothing moves, so no lock is needed.
 */
#ifndef KPOOL_BLOCK_INDEX_H
#define KPOOL_BLOCK_INDEX_H

#include <linux/hash.h>

#include "types.h"

#define KPOOL_INDEX_BUCKET	32	/* slots */
#define KPOOL_INDEX_BITS	5	/* log2 of the buckets in the first table */
#define KPOOL_INDEX_TABLES	32	/* that a position can name */
#define KPOOL_INDEX_POS_BITS	10	/* a position is a table, and a slot in the bucket */

extern unsigned long *kpool_index[KPOOL_INDEX_TABLES];

unsigned long *kpool_index_add(const void *block, gfp_t gfp, unsigned int *position);
void kpool_index_exit(void);

/* What a slot holds for @block. A plain pointer would hide a leaked block from kmemleak. */
static __always_inline unsigned long kpool_index_key(const void *block)
{
	return ~(unsigned long)block;
}

/* The slot at @position for @block, or NULL if there is no such table. */
static __always_inline unsigned long *kpool_index_slot(const void *block, unsigned int position)
{
	unsigned int table = position / KPOOL_INDEX_BUCKET;
	/* Pairs with the cmpxchg() that adds a table. */
	unsigned long *slots = READ_ONCE(kpool_index[table]);

	if (unlikely(!slots))
		return NULL;
	return slots + hash_ptr(block, KPOOL_INDEX_BITS + table) * KPOOL_INDEX_BUCKET +
	       position % KPOOL_INDEX_BUCKET;
}

/* The slot that holds @p, if the one at @position does; or else NULL. */
static __always_inline unsigned long *kpool_index_find(const void *p, unsigned int position)
{
	unsigned long *slot = kpool_index_slot(p, position);

	return slot && READ_ONCE(*slot) == kpool_index_key(p) ? slot : NULL;
}

static __always_inline void kpool_index_remove(unsigned long *slot)
{
	WRITE_ONCE(*slot, 0);
}

#endif /* KPOOL_BLOCK_INDEX_H */
