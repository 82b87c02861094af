// SPDX-License-Identifier: GPL-2.0-only
/* What <kpool/pool.h> gave in 1.0.0. */
#include <kpool/pool.h>

#include "interface.h"

EXPORTED(kpool_default, struct kpool *const);
EXPORTED(kpool_create, struct kpool *(const char *, const struct kpool_options *));
EXPORTED(devm_kpool_create,
	 struct kpool *(struct device *, const char *, const struct kpool_options *));
EXPORTED(kpool_destroy, void (struct kpool *));
EXPORTED(kpool_alloc, void *(struct kpool *, size_t, gfp_t));
EXPORTED(kpool_free, void (const void *));
EXPORTED(kpool_free_sized, void (struct kpool *, const void *, size_t));
EXPORTED(kpool_realloc, void *(struct kpool *, void *, size_t, gfp_t));
EXPORTED(kpool_alloc_bulk, bool (struct kpool *, size_t, gfp_t, size_t, void **));
EXPORTED(kpool_free_bulk, void (size_t, void **));
EXPORTED(kpool_shrink, void (struct kpool *));
EXPORTED(kpool_get_stats, void (struct kpool *, struct kpool_stats *));
EXPORTED(kpool_set_oom_handler,
	 struct kpool_oom_handler *(struct kpool *, struct kpool_oom_handler *));
EXPORTED(kpool_set_limit, int (struct kpool *, size_t));
EXPORTED(kpool_fail_nth, int (struct kpool *, unsigned long));

FIELD(kpool_options, max_small, size_t);
FIELD(kpool_options, limit, size_t);
FIELD(kpool_options, flags, unsigned int);
FIELD(kpool_stats, blocks, u64);
FIELD(kpool_stats, bytes_held, u64);
FIELD(kpool_stats, bytes_peak, u64);
FIELD(kpool_stats, objects, u64);
FIELD(kpool_stats, bytes_in_use, u64);
FIELD(kpool_stats, large_objects, u64);
FIELD(kpool_stats, large_bytes, u64);
FIELD(kpool_stats, arena_blocks, u64);
FIELD(kpool_stats, arena_bytes, u64);
FIELD(kpool_stats, failures, u64);
FIELD(kpool_stats, errors, u64);
FIELD(kpool_oom_handler, reclaim, bool (*)(struct kpool_oom_handler *, size_t, gfp_t));

static_assert(KPOOL_NAME_MAX >= 63);
static_assert(KPOOL_MAX_ALIGN >= 64);
static_assert(KPOOL_DEBUG != 0);

struct counter {
	int *count;
};

static int counter_init(struct counter *counter, int *count)
{
	counter->count = count;
	++*count;
	return 0;
}

static void counter_fini(struct counter *counter)
{
	--*counter->count;
}

void use_pool_h(struct kpool *pool)
{
	u64 *zeroed __free(kpool_free) = kpool_zalloc(pool, sizeof(*zeroed), GFP_KERNEL);
	u64 *array __free(kpool_free) = kpool_alloc_array(pool, 3, sizeof(*array), GFP_KERNEL);
	struct counter *counter;
	int count = 0;
	void *p;

	WORKS(zeroed && !*zeroed);
	WORKS(array);

	p = kpool_alloc(pool, 32, GFP_KERNEL);
	WORKS(p);
	(kpool_free_sized)(pool, p, 32);
	p = (kpool_alloc)(pool, 32, GFP_KERNEL);
	WORKS(p);
	kpool_free_sized(pool, p, 32);

	counter = kpool_new(pool, struct counter, GFP_KERNEL, counter_init, &count);
	WORKS(!IS_ERR(counter) && count == 1);
	kpool_delete(counter, counter_fini);
	WORKS(count == 0);
}
