// SPDX-License-Identifier: GPL-2.0-only
/* The bounds of the direct map, and the secret of the links. */
#include <linux/random.h>
#include <linux/slab.h>

#include "map.h"

struct kpool_map kpool_map __read_mostly __aligned(64);

/* Only their addresses matter. */
u32 kpool_marks[MAX_NUMNODES + 1];

/* Memory that was plugged in later may lie beyond the span. */
void kpool_map_cover(const void *p, size_t size)
{
	unsigned long need = (unsigned long)p + size - kpool_map.base;
	unsigned long span = READ_ONCE(kpool_map.span);

	while (span < need && !try_cmpxchg(&kpool_map.span, &span, need))
		;
}

int kpool_map_init(void)
{
	struct kpool_map *map = &kpool_map;
	unsigned long *end = kmalloc(sizeof(*end), GFP_KERNEL);

	if (!end)
		return -ENOMEM;

	/* NULL and ZERO_SIZE_PTR must lie outside, even where the map starts at 0. */
	map->base = PAGE_OFFSET ?: PAGE_SIZE;
	map->span = (unsigned long)high_memory - map->base;
	map->fast_span = nr_node_ids > 1 || want_init_on_free() ? 0 : map->span;

	/* Newton's method: each round doubles the number of low bits that are right. */
	map->key = get_random_long() | 1;
	map->inverse = map->key;
	while (map->key * map->inverse != 1)
		map->inverse *= 2 - map->key * map->inverse;

	map->end = end;
	kpool_map_cover(kasan_reset_tag(end), sizeof(*end));
	kpool_link_write(end, (void *)(map->base - 1));
	return 0;
}

void kpool_map_exit(void)
{
	kfree(kpool_map.end);
}
