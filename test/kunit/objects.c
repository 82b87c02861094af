// SPDX-License-Identifier: GPL-2.0-only
/* Every kind of object, in an ordinary pool and in a debug pool. */
#include <linux/vmalloc.h>

#include "objects.h"

const struct object_kind object_kinds[] = {
	{ "small", 40, GFP_KERNEL },
	{ "largest small", SZ_4K, GFP_KERNEL },
	{ "kmalloc", 5000, GFP_KERNEL },
	{ "aligned kmalloc", 5120, GFP_KERNEL },
	{ "pages", 4 * PAGE_SIZE, GFP_KERNEL },
	{ "odd pages", 5 * PAGE_SIZE - 24, GFP_KERNEL },
	/* With 64 KiB pages, this would be more than half of a guest's memory. */
	{ "vmalloc", VMALLOC_BYTES <= SZ_16M ? VMALLOC_BYTES : SZ_1M, GFP_KERNEL },
	{ "accounted", 40, GFP_KERNEL_ACCOUNT },
	{ "accounted pages", 2 * PAGE_SIZE, GFP_KERNEL_ACCOUNT },
	{ "typed", 52, GFP_KERNEL, true },
	{ "big typed", 5000, GFP_KERNEL, true },
	{ "accounted typed", 52, GFP_KERNEL_ACCOUNT, true },
	{}
};

void *must_make(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	void *p;

	if (kind->typed)
		return must_take(test, NEW_CACHE(test, pool, kind->size), kind->gfp);
	p = kpool_alloc(pool, kind->size, kind->gfp);
	KUNIT_ASSERT_NOT_NULL_MSG(test, p, "%s", kind->name);
	return p;
}

void in_both_pools(struct kunit *test, void (*check)(struct kunit *test, struct kpool *pool))
{
	check(test, NEW_POOL(test));
	check(test, NEW_POOL(test, .flags = KPOOL_DEBUG));
}

void for_all_objects(struct kunit *test, void (*check)(struct kunit *test, struct kpool *pool,
						       const struct object_kind *kind))
{
	const struct object_kind *kind;
	unsigned int debug;

	for (debug = 0; debug < 2; debug++) {
		struct kpool *pool = NEW_POOL(test, .flags = debug ? KPOOL_DEBUG : 0);

		for (kind = object_kinds; kind->name; kind++)
			check(test, pool, kind);
	}
}

struct page *page_of(const void *p)
{
	return is_vmalloc_addr(p) ? vmalloc_to_page(p) : virt_to_page(p);
}
