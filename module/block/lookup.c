// SPDX-License-Identifier: GPL-2.0-only
/* The bounds of the direct map, and the secret of the links. */
#include <linux/random.h>
#include <linux/slab.h>

#include "block/lookup.h"

struct __kpool_map __kpool_map __read_mostly __aligned(64);
EXPORT_SYMBOL_GPL(__kpool_map);

/* Lists that are always busy; see &struct __kpool_inline. */
struct __kpool_cache __percpu *kpool_closed __read_mostly;

/* Only their addresses matter. */
u32 kpool_marks[MAX_NUMNODES + 1];

/* Memory that was plugged in later may lie beyond the span. */
void kpool_map_cover(const void *p, size_t size)
{
	unsigned long need = (unsigned long)p + size - __kpool_map.base;
	unsigned long span = READ_ONCE(__kpool_map.span);

	while (span < need && !try_cmpxchg(&__kpool_map.span, &span, need))
		;
}

bool __kpool_link_plausible(const void *next)
{
	return next == __kpool_map.end || (virt_addr_valid(next) && kpool_small_page(next));
}

static struct __kpool_cache __percpu *closed_lists(void)
{
	const unsigned int count = __KPOOL_INLINE_MAX / 8;
	struct __kpool_cache __percpu *lists;
	int cpu, i;

	lists = __alloc_percpu(count * sizeof(*lists), __alignof__(*lists));
	if (!lists)
		return NULL;
	for_each_possible_cpu(cpu)
		for (i = 0; i < count; i++)
			per_cpu_ptr(lists, cpu)[i].busy = 1;
	return lists;
}

int kpool_map_init(void)
{
	struct __kpool_map *map = &__kpool_map;
	unsigned long *end = kmalloc(sizeof(*end), GFP_KERNEL);

	if (!end)
		return -ENOMEM;
	kpool_closed = closed_lists();
	if (!kpool_closed) {
		kfree(end);
		return -ENOMEM;
	}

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
	free_percpu(kpool_closed);
	kfree(__kpool_map.end);
}
