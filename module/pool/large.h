/* SPDX-License-Identifier: GPL-2.0-only */
/* Level one: one object, one block. */
#ifndef KPOOL_LARGE_H
#define KPOOL_LARGE_H

#include "block/block.h"

void *kpool_large_alloc(struct kpool *pool, struct kpool_request *req);
void *kpool_large_try(struct kpool *pool, size_t size, gfp_t gfp);
bool kpool_large_free(void *object);

static inline bool kpool_is_large(const struct kpool_label *label)
{
	return (label->tag & ~(KPOOL_TAG_PAGES | KPOOL_TAG_NO_REUSE)) == KPOOL_TAG_OBJECT;
}

/* Fill in @label, or return false if @p is not an ordinary level-one object. */
static inline bool kpool_large_read(const void *p, struct kpool_label *label)
{
	return kpool_block_read(p, label) && kpool_is_large(label);
}

/*
 * A level-one object is about to have @size. If that is a level-two size, then
 * a sized free can never again tell the level from the size. The CPU that
 * frees the object sees this store by whatever hands it the object.
 */
static inline void kpool_large_sized(struct kpool *pool, size_t size)
{
	if (unlikely(size <= pool->max_small) && READ_ONCE(pool->lists.free) != kpool_closed)
		WRITE_ONCE(pool->lists.free, kpool_closed);
	if (unlikely(size <= READ_ONCE(pool->sized_max)))
		WRITE_ONCE(pool->sized_max, 0);
}

#endif /* KPOOL_LARGE_H */
