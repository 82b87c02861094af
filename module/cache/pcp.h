/* SPDX-License-Identifier: GPL-2.0-only */
/* Level two: objects of up to max_small bytes, from per-CPU lists with bins behind them. */
#ifndef KPOOL_SMALL_H
#define KPOOL_SMALL_H

#include "cache/bin.h"
#include "cache/clear.h"

void *kpool_small_alloc(struct kpool *pool, struct kpool_request *req);
void kpool_small_free(struct page *page, void *object);
void kpool_small_drain(struct kpool *pool);
void kpool_small_drain_dead(struct kpool *pool, unsigned int cpu);

/* Make a free object ready for a caller who asked for @size bytes. */
static __always_inline void *kpool_small_prepare(void *object, size_t size, bool clear)
{
	size_t capacity = kpool_classes[kpool_class_of(size)].size;

	/* All of the class's size, since kpool_realloc() may grow into it. */
	kpool_unpoison(object, capacity);
	if (clear)
		object = kpool_clear(object, size);
	else
		__kpool_poke(object, 0);	/* the link would give the secret away */
	kpool_expose(object, size, capacity);
	return object;
}

/* Tell KASAN that an object, whose page is @page, is free. */
static __always_inline void kpool_small_poison(struct page *page, void *object)
{
	if (IS_ENABLED(CONFIG_KASAN_GENERIC))
		kpool_shadow(object, kpool_classes[kpool_page_block(page)->bin->class].size,
			     KPOOL_SHADOW_FREED);
}

#endif /* KPOOL_SMALL_H */
