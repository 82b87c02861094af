/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The index of raw blocks that are kmalloc memory.
 *
 * Such a block has only its header to show that it is kpool's, and the bytes
 * before one of the kernel's objects may be a user's. So the index has a bit for
 * each address in the direct map at which a block can start.
 *
 * The bits are in the leaves of a tree of fixed depth, as in a page table. A
 * table is added when it is first needed, and stays until kpool is unloaded, so
 * no lock is needed. An xarray would not do: it locks, and to free a node it
 * makes a call_rcu(), which kfree()'s callers do not allow for.
 */
#ifndef KPOOL_BLOCK_INDEX_H
#define KPOOL_BLOCK_INDEX_H

#include "types.h"

#define KPOOL_INDEX_LEAF_BITS	15	/* log2 of the bits in a leaf */
#define KPOOL_INDEX_TABLE_BITS	9	/* log2 of the entries in any other table */
/* The tables above a leaf. Four tell apart the addresses in a direct map of 16 PiB. */
#define KPOOL_INDEX_LEVELS	(BITS_PER_LONG / 16)

extern void *kpool_index_root[BIT(KPOOL_INDEX_TABLE_BITS)];

unsigned long *kpool_index_grow(const void *block, gfp_t gfp);
void kpool_index_exit(void);

/* The entry for @p in @table, which is @level steps above the table that points to its leaf. */
static __always_inline void **kpool_index_entry(void **table, unsigned int level, const void *p)
{
	unsigned int shift = KPOOL_INDEX_LEAF_BITS + level * KPOOL_INDEX_TABLE_BITS;

	return &table[((unsigned long)p / 8 >> shift) % BIT(KPOOL_INDEX_TABLE_BITS)];
}

static __always_inline unsigned long kpool_index_bit(const void *p)
{
	return (unsigned long)p / 8 % BIT(KPOOL_INDEX_LEAF_BITS);
}

/* The leaf for @p, or NULL if there is none yet. */
static __always_inline unsigned long *kpool_index_leaf(const void *p)
{
	void *table = kpool_index_root;
	int level;

	/* Pairs with the cmpxchg() in kpool_index_grow(). */
#pragma GCC unroll 4
	for (level = KPOOL_INDEX_LEVELS - 1; level >= 0; level--)
		table = table ? READ_ONCE(*kpool_index_entry(table, level, p)) : NULL;
	return table;
}

/* Whether a block starts at @p, which is in the direct map. */
static __always_inline bool kpool_index_has(const void *p)
{
	const unsigned long *leaf = kpool_index_leaf(p);

	return leaf && IS_ALIGNED((unsigned long)p, 8) && test_bit(kpool_index_bit(p), leaf);
}

/* False if the index could not grow. */
static __always_inline bool kpool_index_add(const void *block, gfp_t gfp)
{
	unsigned long *leaf = kpool_index_leaf(block) ?: kpool_index_grow(block, gfp);

	if (likely(leaf))
		set_bit(kpool_index_bit(block), leaf);
	return leaf;
}

static __always_inline void kpool_index_remove(const void *block)
{
	clear_bit(kpool_index_bit(block), kpool_index_leaf(block));
}

#endif /* KPOOL_BLOCK_INDEX_H */
