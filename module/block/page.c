// SPDX-License-Identifier: GPL-2.0-only
/* The kinds of page, the bounds of the direct map, and the secret of the free lists' links. */
#include <linux/random.h>
#include <linux/slab.h>

#include "block/page.h"

struct __kpool_mem __kpool_mem __read_mostly __aligned(64);
EXPORT_SYMBOL_GPL(__kpool_mem);

struct kpool_page_kinds kpool_page_kinds;

/* Make the span cover @size bytes at @p, which may be in memory that was plugged in later. */
void kpool_map_extend(const void *p, size_t size)
{
	unsigned long need = (unsigned long)p + size - __kpool_mem.base;
	unsigned long span = READ_ONCE(__kpool_mem.span);

	while (span < need && cmpxchg(&__kpool_mem.span, span, need) != span)
		span = READ_ONCE(__kpool_mem.span);
}

bool __kpool_link_plausible(const void *next)
{
	return next == __kpool_mem.end ||
	       (virt_addr_valid(next) &&
		(kpool_small_block(next) ||
		 kpool_page_kind(virt_to_page(next)) == KPOOL_PAGE_RAW));
}

int kpool_map_init(void)
{
	struct __kpool_mem *map = &__kpool_mem;
	unsigned long *end = kmalloc(sizeof(*end), GFP_KERNEL);

	if (!end)
		return -ENOMEM;

	/* NULL and ZERO_SIZE_PTR must lie outside, even where the map starts at 0. */
	map->base = PAGE_OFFSET ?: PAGE_SIZE;
	map->span = (unsigned long)high_memory - map->base;

	/* Newton's method: each round doubles the number of low bits that are right. */
	map->key = get_random_long() | 1;
	map->inverse = map->key;
	while (map->key * map->inverse != 1)
		map->inverse *= 2 - map->key * map->inverse;

	map->end = end;
	kpool_map_extend(kasan_reset_tag(end), sizeof(*end));
	__kpool_link_write(end, (void *)(map->base - 1));
	return 0;
}

void kpool_map_exit(void)
{
	kfree(__kpool_mem.end);
	__kpool_mem.end = NULL;
	__kpool_mem.span = 0;
}
