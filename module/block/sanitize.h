/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the kernel's checkers what kpool knows. All of it is free when they are off. */
#ifndef KPOOL_BLOCK_SANITIZE_H
#define KPOOL_BLOCK_SANITIZE_H

#include <linux/lockdep.h>

#include "compat.h"

/*
 * Tag-based KASAN cannot follow objects within a block, so each gets an allocation
 * of its own. Hardware tags are turned on or off for good, before any module loads.
 */
static __always_inline bool kpool_kasan_tags(void)
{
#ifdef CONFIG_KASAN_HW_TAGS
	return kasan_enabled();
#else
	return IS_ENABLED(CONFIG_KASAN_SW_TAGS);
#endif
}

/* Shadow values, which choose the title of KASAN's report. */
enum kpool_poison {
	KPOOL_POISON_NONE = 0,
	KPOOL_POISON_REDZONE = 0xfc,	/* "slab-out-of-bounds" */
	KPOOL_POISON_FREED = 0xff,	/* "use-after-free" */
};

#ifdef CONFIG_KASAN_GENERIC
/* Set the shadow of the 8-byte granules that lie wholly within @size bytes at @p. */
static inline void kpool_poison(const void *p, size_t size, u8 value)
{
	unsigned long from = ALIGN((unsigned long)p, 8);
	unsigned long to = ALIGN_DOWN((unsigned long)p + size, 8);

	if (to > from && (IS_ENABLED(CONFIG_KASAN_VMALLOC) || !is_vmalloc_addr(p)))
		kasan_poison((void *)from, to - from, value, false);
}

/* Allow access to @size bytes at @p, and to nothing after them in their last granule. */
static inline void kpool_unpoison(const void *p, size_t size)
{
	const void *first = PTR_ALIGN_DOWN(p, 8), *last = PTR_ALIGN_DOWN(p + size, 8);

	kpool_poison(first, last - first, KPOOL_POISON_NONE);
	if (last != p + size)
		kpool_poison(last, 8, p + size - last);
}
#else
static inline void kpool_poison(const void *p, size_t size, u8 value) {}
static inline void kpool_unpoison(const void *p, size_t size) {}
#endif

/* Allow access to just the first @size of the @capacity bytes at @p. */
static inline void kpool_unpoison_only(const void *p, size_t size, size_t capacity)
{
	kpool_poison(p, capacity, KPOOL_POISON_REDZONE);
	kpool_unpoison(p, size);
}

#ifdef CONFIG_KMSAN
#include <linux/kmsan-checks.h>
/*
 * Have KMSAN report a use of the @size bytes at @p, until they are written. The flags
 * are for saving the stack, which may happen in any context.
 */
#define kpool_mark_uninit(p, size)	kmsan_poison_memory(p, size, __GFP_HIGH | __GFP_NOWARN)
#define kpool_mark_init			kmsan_unpoison_memory
#else
static inline void kpool_mark_uninit(const void *p, size_t size) {}
static inline void kpool_mark_init(const void *p, size_t size) {}
#endif

/* Tell both KASAN and KMSAN that the @size bytes at @p are free. */
static inline void kpool_poison_freed(const void *p, size_t size)
{
	kpool_poison(p, size, KPOOL_POISON_FREED);
	kpool_mark_uninit(p, size);
}

/*
 * Without these options might_alloc() checks nothing, and is only a chance to
 * reschedule, which the page allocator gives at every refill.
 */
static __always_inline void kpool_might_alloc(gfp_t gfp)
{
	if (IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP) || IS_ENABLED(CONFIG_LOCKDEP))
		might_alloc(gfp);
}

#endif /* KPOOL_BLOCK_SANITIZE_H */
