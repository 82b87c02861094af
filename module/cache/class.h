/* SPDX-License-Identifier: GPL-2.0-only */
/* Size classes: steps of 8 bytes to 256, then four steps to each doubling. */
#ifndef KPOOL_CACHE_CLASS_H
#define KPOOL_CACHE_CLASS_H

#include "block/sanitize.h"
#include "types.h"

extern unsigned int kpool_class_sizes[KPOOL_NR_CLASSES];

void kpool_class_init(void);

/* @size is from 1 to KPOOL_MAX_SMALL. */
static __always_inline unsigned int kpool_class_of(size_t size)
{
	return __kpool_class_offsets[(size - 1) / 8] / sizeof(struct __kpool_pcp);
}

/* @size, rounded up to its class. */
static __always_inline size_t kpool_class_size(size_t size)
{
	return kpool_class_sizes[kpool_class_of(size)];
}

/*
 * Clear @words words at each end of the @size bytes at @p. The two runs may overlap.
 * For a small object, starting memset() takes longer than the allocation.
 */
static __always_inline void kpool_clear_ends(void *p, size_t size, const unsigned int words)
{
	u64 *front = p, *back = p + size;
	int i;

	OPTIMIZER_HIDE_VAR(back);
#pragma GCC unroll 16
	for (i = 0; i < words; i++) {
		WRITE_ONCE(front[i], 0);
		WRITE_ONCE(back[-1 - i], 0);
	}
}

/* Clear @rounded bytes, which is @size rounded up to 8. False, with nothing done, above 256. */
static __always_inline bool kpool_clear_inline(void *p, size_t size, size_t rounded)
{
	if (size <= 64) {
		if (size > 32)
			kpool_clear_ends(p, rounded, 4);
		else if (size > 16)
			kpool_clear_ends(p, rounded, 2);
		else
			kpool_clear_ends(p, rounded, 1);
	} else if (size <= 128) {
		kpool_clear_ends(p, rounded, 8);
	} else if (size <= 192) {
		kpool_clear_ends(p, rounded, 12);
	} else if (size <= 256) {
		kpool_clear_ends(p, rounded, 16);
	} else {
		return false;
	}
	return true;
}

void *kpool_clear_long(void *p, size_t size);

/* Make a size class's free object ready for a caller who asked for @size bytes. Returns it. */
static __always_inline void *kpool_class_post_alloc(void *object, size_t size, bool clear)
{
	/* All of the class's size is cleared, since kpool_realloc() may grow into it. */
	kpool_unpoison(object, kpool_class_size(size));
	if (!clear) {
		kpool_mark_uninit(object, kpool_class_size(size));
		__kpool_write_nocheck(object, 0);	/* the link would give the secret away */
	} else if (!kpool_clear_inline(object, size, ALIGN(size, 8))) {
		object = kpool_clear_long(object, size);
	}
	kpool_unpoison_only(object, size, kpool_class_size(size));
	return object;
}

#endif /* KPOOL_CACHE_CLASS_H */
