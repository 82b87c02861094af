// SPDX-License-Identifier: GPL-2.0-only
/*
 * Size classes.
 *
 * A block starts on a page, and every class above 256 is a multiple of 64, so
 * an object is aligned to each power of two, up to 64, that divides its size.
 */
#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/minmax.h>

#include "cache/class.h"

#define KPOOL_BATCH		20
#define KPOOL_BATCH_BYTES	SZ_32K

struct kpool_class kpool_classes[KPOOL_NR_CLASSES] __ro_after_init;
u16 kpool_class_table[KPOOL_MAX_SMALL / 8] __ro_after_init;

void __init kpool_class_init(void)
{
	unsigned int class, size = 0;

	for (class = 0; class < KPOOL_NR_CLASSES; class++) {
		unsigned int step = size < 256 ? 8 : rounddown_pow_of_two(size) / 4;
		unsigned int bytes = PAGE_SIZE;

		memset16(&kpool_class_table[size / 8], class * sizeof(struct __kpool_cache),
			 step / 8);
		size += step;

		/* The fewest pages that waste at most an eighth. */
		while (bytes % size > bytes / 8)
			bytes += PAGE_SIZE;
		kpool_classes[class] = (struct kpool_class){ size, bytes, bytes / size };
	}
}

/* What one CPU may cache. Together they take no more than an eighth of a limit. */
size_t kpool_cpu_budget(const struct kpool *pool)
{
	size_t limit = READ_ONCE(pool->limit);

	if (!limit)
		return KPOOL_CPU_BUDGET;
	return min_t(size_t, KPOOL_CPU_BUDGET, limit / 8 / num_online_cpus());
}

/* How many objects an empty list takes, to begin with. */
unsigned int kpool_class_batch(const struct kpool *pool, unsigned int class)
{
	unsigned int bytes = min_t(size_t, KPOOL_BATCH_BYTES, kpool_cpu_budget(pool) / 4);

	return clamp_t(unsigned int, bytes / kpool_classes[class].size, 1, KPOOL_BATCH);
}
