/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The index of raw blocks that are kmalloc memory.
 *
 * Such a block has only its header to show that it is kpool's, and the bytes
 * before one of the kernel's objects may be a user's. So its address is also
 * kept in a slot here. The header says which slot to look in, and no header can
 * make a slot hold the address of an object that is not kpool's.
 *
 * The index is a series of hash tables, each twice the size of the one before,
 * which stay until kpool is unloaded. A block takes the first free slot near its
 * hash, in the first table that has one. Nothing moves, so no lock is needed.
 * Unless there are hundreds of blocks, most are at position 0: just at their hash
 * in the first table. That case is inline.
 */
#ifndef KPOOL_BLOCK_INDEX_H
#define KPOOL_BLOCK_INDEX_H

#include <linux/hash.h>

#include "types.h"

#define KPOOL_INDEX_BITS	10	/* log2 of the slots in the first table */
#define KPOOL_INDEX_POS_BITS	10	/* a position is a table, and a distance from the hash */

extern unsigned long kpool_index_first[BIT(KPOOL_INDEX_BITS)];

int kpool_index_add_slow(const void *block, gfp_t gfp);
unsigned long *kpool_index_slot(const void *block, unsigned int position);
void kpool_index_exit(void);

/* What a slot holds for @block. A plain pointer would hide a leaked block from kmemleak. */
static __always_inline unsigned long kpool_index_key(const void *block)
{
	return ~(unsigned long)block;
}

static __always_inline unsigned long *kpool_index_slot0(const void *block)
{
	return &kpool_index_first[hash_ptr(block, KPOOL_INDEX_BITS)];
}

static __always_inline bool kpool_index_claim(unsigned long *slot, const void *block)
{
	return !cmpxchg_relaxed(slot, 0, kpool_index_key(block));
}

static __always_inline bool kpool_index_holds(const unsigned long *slot, const void *p)
{
	return READ_ONCE(*slot) == kpool_index_key(p);
}

/* Returns the position of @block, or -ENOMEM if the index could not grow. */
static __always_inline int kpool_index_add(const void *block, gfp_t gfp)
{
	if (likely(kpool_index_claim(kpool_index_slot0(block), block)))
		return 0;
	return kpool_index_add_slow(block, gfp);
}

static __always_inline void kpool_index_remove(unsigned long *slot)
{
	WRITE_ONCE(*slot, 0);
}

#endif /* KPOOL_BLOCK_INDEX_H */
