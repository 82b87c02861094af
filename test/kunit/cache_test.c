// SPDX-License-Identifier: GPL-2.0-only
/* A typed cache's objects: their sizes and alignments, and how they belong to the pool. */
#include "caches.h"

#define DIRT	0xa5
#define LIMIT	(32 * PAGE_SIZE)

/* Take enough objects to need several blocks, if @many, and see that each is whole and apart. */
static void check_layout(struct kunit *test, struct kpool *pool, size_t size, size_t align,
			 unsigned int kind, gfp_t gfp, bool many)
{
	size_t i, n = many ? clamp_t(size_t, 2 * PAGE_SIZE / max(size, align), 3, 1100) : 2;
	struct kpool_cache_options options = cache_kinds[kind];
	void **objects = scratch(test, n * sizeof(*objects));
	struct kpool_cache *cache;
	size_t wrong = 0;

	options.align = align;
	if (size < MARK_SIZE)
		options.ctor = NULL;
	cache = new_cache(test, pool, size, &options);
	for (i = 0; i < n; i++) {
		objects[i] = must_take(test, cache, gfp);
		wrong += !IS_ALIGNED((unsigned long)objects[i], align ?: promised_alignment(size));
		wrong += options.ctor && !filled(objects[i], MARK_SIZE, MARK_SEED);
		memset(objects[i], i, size);
	}
	EXPECT_STAT(test, pool, objects, n);
	EXPECT_STAT(test, pool, large_objects, many ? 0 : n);
	KUNIT_EXPECT_GE(test, STAT(pool, bytes_in_use), n * size);
	for (i = 0; i < n; i++) {
		wrong += !all_bytes(objects[i], i, size);
		free_by(i, cache, objects[i]);
	}
	KUNIT_EXPECT_EQ_MSG(test, wrong, 0, "%zu bytes, aligned to %zu, kind %u", size, align,
			    kind);
	kpool_cache_destroy(cache);
}

static void every_size_is_served_whatever_max_small(struct kunit *test)
{
	static const size_t edges[] = { 1, 8, 4095, 4096, 4097, SZ_64K + 1, SZ_128K - 1, SZ_128K };
	struct kpool *pool = NEW_POOL(test, .max_small = 8);
	unsigned int i, kind;
	size_t size;

	for (size = 1; size <= 300; size += VOLUME(1, 23))
		check_layout(test, pool, size, 0, size % 2, GFP_KERNEL, true);
	for (i = 0; size < SZ_128K; size += size / VOLUME(5, 1), i++)
		check_layout(test, pool, size, 0, i % NR_CACHE_KINDS, GFP_KERNEL, true);
	for (i = 0; i < ARRAY_SIZE(edges); i++)
		for (kind = 0; kind < NR_CACHE_KINDS; kind++)
			check_layout(test, pool, edges[i], 0, kind, GFP_KERNEL, true);
}

static void check_alignments(struct kunit *test, struct kpool *pool, gfp_t gfp, bool many)
{
	static const size_t sizes[] = { 1, MARK_SIZE + 1, 192, PAGE_SIZE + 8 };
	unsigned int i, turn = 0;
	size_t align;

	for (align = 0; align <= PAGE_SIZE; align = 2 * align ?: 1, turn++)
		for (i = 0; i < ARRAY_SIZE(sizes); i++)
			check_layout(test, pool, sizes[i], align, (turn + i) % NR_CACHE_KINDS, gfp,
				     many);
	check_layout(test, pool, SZ_128K, PAGE_SIZE, NR_CACHE_KINDS - 1, gfp, many);
}

static void every_alignment_is_honoured(struct kunit *test)
{
	check_alignments(test, NEW_POOL(test), GFP_KERNEL, true);
}

static void objects_with_a_block_of_their_own_are_aligned_and_large(struct kunit *test)
{
	check_alignments(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL, false);
	check_alignments(test, NEW_POOL(test), GFP_KERNEL_ACCOUNT, false);
	check_layout(test, NEW_POOL(test), 100, 256, 1, GFP_KERNEL | __GFP_THISNODE, false);
}

static void cache_shares_blocks_with_no_other(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *caches[] = {
		new_cache(test, pool, 64, NULL), new_cache(test, pool, 64, NULL), NULL
	};
	unsigned int i, j, n = 300, shared = 0;
	void **objects = scratch(test, n * sizeof(*objects));

	/* Each has a freed object at hand when the next one asks. */
	for (i = 0; i < n; i++) {
		for (j = 0; j < 2; j++) {
			objects[i] = caches[i % 3] ? must_take(test, caches[i % 3], GFP_KERNEL) :
						     must_alloc(test, pool, 64);
			if (!j)
				kpool_free(objects[i]);
		}
		for (j = 0; j < i; j++)
			shared += i % 3 != j % 3 &&
				  virt_to_head_page(objects[i]) == virt_to_head_page(objects[j]);
	}
	KUNIT_EXPECT_EQ(test, shared, 0);
	kpool_free_bulk(n, objects);
}

static void objects_count_in_the_figures_of_their_pool(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int kind, i;

	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[kind]);
		void **objects = must_take_many(test, cache, 500);

		EXPECT_STAT(test, pool, objects, 500);
		KUNIT_EXPECT_GE(test, STAT(pool, bytes_in_use), 500 * MARK_SIZE);
		KUNIT_EXPECT_GE(test, STAT(pool, bytes_held), STAT(pool, bytes_in_use));
		KUNIT_EXPECT_LE(test, STAT(pool, bytes_held), 1000 * MARK_SIZE + 4 * PAGE_SIZE);
		KUNIT_EXPECT_GT(test, STAT(pool, blocks), 0);

		move_to(nth_cpu(kind + 1));
		for (i = 0; i < 499; i++)
			free_by(i, cache, objects[i]);
		kpool_shrink(pool);
		EXPECT_STAT(test, pool, objects, 1);
		EXPECT_STAT(test, pool, blocks, 1);
		kpool_cache_free(cache, objects[499]);
		kpool_shrink(pool);
		EXPECT_STAT(test, pool, bytes_held, 0);
	}
}

static void bulk_free_takes_a_mixture_of_caches_and_classes(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	unsigned int i, j, n = 0;
	void *objects[2 * NR_CACHE_KINDS * 5];

	for (i = 0; i < 2 * NR_CACHE_KINDS; i++) {
		struct kpool *pool = pools[i / NR_CACHE_KINDS];
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE,
						      &cache_kinds[i % NR_CACHE_KINDS]);

		objects[n++] = must_alloc(test, pool, MARK_SIZE);
		for (j = 0; j < 3; j++)
			objects[n++] = must_take(test, cache, j ? GFP_KERNEL : GFP_KERNEL_ACCOUNT);
		objects[n++] = NULL;
		kpool_cache_free(cache, NULL);
	}
	kpool_free_bulk(n, objects);
	EXPECT_STAT(test, pools[0], objects, 0);
	EXPECT_STAT(test, pools[1], objects, 0);
}

/* Add objects of @cache, which has no constructor, until it refuses. */
static void hoard_cache(struct hoard *hoard, struct kpool_cache *cache)
{
	void *object;

	while (hoard->count < LIMIT && (object = kpool_cache_alloc(cache, GFP_KERNEL)))
		hoard_push(hoard, object);
}

static void caches_and_classes_share_the_limit(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LIMIT);
	struct kpool_cache *first = new_cache(test, pool, 256, NULL);
	struct kpool_cache *second = new_cache(test, pool, 512, NULL);
	struct hoard hoard = {};

	hoard_cache(&hoard, first);
	KUNIT_EXPECT_GE(test, hoard.count * 256, LIMIT / 4 * 3);
	EXPECT_STAT(test, pool, failures, 1);
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, PAGE_SIZE, GFP_KERNEL));
	hoard_free(&hoard, SIZE_MAX);

	/* What each has freed serves the next. */
	KUNIT_EXPECT_GE(test, hoard_add(&hoard, pool, 128, SIZE_MAX) * 128, LIMIT / 4 * 3);
	hoard_free(&hoard, SIZE_MAX);
	hoard_cache(&hoard, second);
	KUNIT_EXPECT_GE(test, hoard.count * 512, LIMIT / 4 * 3);
	hoard_free(&hoard, SIZE_MAX);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), LIMIT);
}

static void only_nofail_passes_the_limit(struct kunit *test)
{
	struct kpool *pool = NEW_FULL_POOL(test);
	unsigned int kind;

	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[kind]);
		void *p;

		KUNIT_EXPECT_NULL(test, kpool_cache_alloc(cache, GFP_KERNEL));
		KUNIT_EXPECT_NULL(test, kpool_cache_alloc(cache, GFP_KERNEL_ACCOUNT));
		p = must_take(test, cache, GFP_KERNEL | __GFP_NOFAIL);
		KUNIT_EXPECT_TRUE(test, !cache_kinds[kind].ctor || filled(p, MARK_SIZE, MARK_SEED));
		kpool_cache_free(cache, p);
	}
	EXPECT_STAT(test, pool, failures, 2 * NR_CACHE_KINDS);
}

struct evictor {
	struct kpool_oom_handler handler;
	struct hoard hoard;
	unsigned int calls;
	size_t size;
	gfp_t gfp;
};

static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct evictor *evictor = container_of(handler, struct evictor, handler);
	bool retry = evictor->hoard.count;

	evictor->calls++;
	evictor->size = size;
	evictor->gfp = gfp;
	hoard_free(&evictor->hoard, SIZE_MAX);
	return retry;
}

static void handler_hears_a_cache_and_makes_room_for_it(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LIMIT);
	struct kpool_cache *victims = new_cache(test, pool, 256, NULL);
	struct evictor *evictor = scratch(test, sizeof(*evictor));
	unsigned int kind;

	evictor->handler.reclaim = evict;
	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		struct kpool_cache *cache = new_cache(test, pool, PAGE_SIZE, &cache_kinds[kind]);

		hoard_cache(&evictor->hoard, victims);
		kpool_set_oom_handler(pool, &evictor->handler);
		kpool_cache_free(cache, must_take(test, cache, GFP_NOFS));
		kpool_set_oom_handler(pool, NULL);
		KUNIT_EXPECT_EQ(test, evictor->calls, kind + 1);
		KUNIT_EXPECT_EQ(test, evictor->size, PAGE_SIZE);
		KUNIT_EXPECT_TRUE(test, evictor->gfp == GFP_NOFS);
		kpool_cache_destroy(cache);
	}
}

static void fail_nth_counts_each_allocation_of_a_cache(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	unsigned int kind, i;

	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[kind]);
		unsigned int marks = marks_made();

		kpool_fail_nth(pool, 3);
		kpool_free(must_alloc(test, pool, 8));
		for (i = 2; i <= 4; i++) {
			void *p = kpool_cache_alloc(cache, GFP_KERNEL);

			KUNIT_EXPECT_EQ(test, !p, i == 3);
			kpool_cache_free(cache, p);
		}
		KUNIT_EXPECT_EQ(test, marks_made() - marks, cache_kinds[kind].ctor ? 2 : 0);
	}
	EXPECT_STAT(test, pool, failures, NR_CACHE_KINDS);
}

static void check_clearing(struct kunit *test, struct kpool *pool, size_t size, unsigned int flags)
{
	struct kpool_cache *cache = NEW_CACHE(test, pool, size, .flags = flags);
	bool always = want_init_on_alloc(0) && !flags;
	unsigned int way;
	void *p;

	/* Each way dirties the object that the next one gets. */
	for (way = 0; way < 6; way++) {
		if (way < 2)
			p = kpool_cache_alloc(cache, GFP_KERNEL);
		else if (way == 2)
			p = kpool_cache_zalloc(cache, GFP_KERNEL);
		else if (way == 3)
			p = kpool_cache_alloc(cache, GFP_KERNEL | __GFP_ZERO);
		else if (way == 4)
			p = (kpool_cache_alloc)(cache, GFP_KERNEL | __GFP_ZERO);
		else
			p = kpool_cache_zalloc(cache, GFP_KERNEL_ACCOUNT);
		KUNIT_ASSERT_NOT_NULL(test, p);
		KUNIT_EXPECT_TRUE_MSG(test, (way < 2 && !always) || all_bytes(p, 0, size),
				      "%zu bytes, flags %#x, way %u", size, flags, way);
		kpool_cache_free(cache, memset(p, DIRT, size));
	}
}

static void zalloc_and_init_on_alloc_clear_recycled_objects(struct kunit *test)
{
	static const size_t sizes[] = { 1, 13, 56, 129, 5000 };
	struct kpool *pool = NEW_POOL(test), *debug = NEW_POOL(test, .flags = KPOOL_DEBUG);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		check_clearing(test, pool, sizes[i], 0);
		check_clearing(test, pool, sizes[i], KPOOL_TYPESAFE_BY_RCU);
		check_clearing(test, debug, sizes[i], 0);
	}
}

static void init_on_free_wipes_all_of_an_object_but_its_link(struct kunit *test)
{
	struct kpool_cache *cache = new_cache(test, NEW_POOL(test), 100, NULL);
	unsigned int way, i, dirty = 0;
	void *neighbour;

	if (!want_init_on_free())
		kunit_skip(test, "needs init_on_free=1");

	/* It keeps the block in the pool. */
	neighbour = must_take(test, cache, GFP_KERNEL);
	for (way = 0; way < NR_WAYS; way++) {
		void *p = memset(must_take(test, cache, GFP_KERNEL), DIRT, 100);

		free_by(way, cache, p);
		for (i = sizeof(p); i < 100; i++)
			dirty += !!peek(p + i);
	}
	KUNIT_EXPECT_EQ(test, dirty, 0);
	kpool_free(neighbour);
}

struct errand {
	struct kpool_cache *cache;
	void *objects[200];
};

static void replace_objects(void *data)
{
	struct errand *errand = data;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(errand->objects); i++)
		free_by(i, errand->cache, errand->objects[i]);
	for (i = 0; i < ARRAY_SIZE(errand->objects); i++)
		errand->objects[i] = kpool_cache_alloc(errand->cache, GFP_ATOMIC);
}

static void every_context_allocates_and_frees(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	struct errand *errand = scratch(test, sizeof(*errand));
	enum context context;
	unsigned int i;

	for (i = 0; i < 2 * NR_CACHE_KINDS; i++) {
		struct kpool *pool = pools[i / NR_CACHE_KINDS];

		errand->cache = new_cache(test, pool, 200, &cache_kinds[i % NR_CACHE_KINDS]);
		for (context = 0; context < NR_CONTEXTS; context++) {
			move_to(nth_cpu(context));
			run_in((context + i) % NR_CONTEXTS, replace_objects, errand);
			EXPECT_STAT(test, pool, objects, ARRAY_SIZE(errand->objects));
		}
		kpool_free_bulk(ARRAY_SIZE(errand->objects), errand->objects);
		memset(errand, 0, sizeof(*errand));
	}
}

static void arguments_are_evaluated_once(struct kunit *test)
{
	struct kpool_cache *cache = new_cache(test, NEW_POOL(test), 64, NULL);
	u8 seen[6] = {};
	void *p;

	kpool_free(kpool_cache_zalloc((seen[0]++, cache), (seen[1]++, GFP_KERNEL)));
	p = kpool_cache_alloc((seen[2]++, cache), (seen[3]++, GFP_KERNEL));
	kpool_cache_free((seen[4]++, cache), (seen[5]++, p));
	KUNIT_EXPECT_TRUE(test, all_bytes(seen, 1, sizeof(seen)));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_size_is_served_whatever_max_small),
	KUNIT_CASE(every_alignment_is_honoured),
	KUNIT_CASE(objects_with_a_block_of_their_own_are_aligned_and_large),
	KUNIT_CASE(cache_shares_blocks_with_no_other),
	KUNIT_CASE(objects_count_in_the_figures_of_their_pool),
	KUNIT_CASE(bulk_free_takes_a_mixture_of_caches_and_classes),
	KUNIT_CASE(caches_and_classes_share_the_limit),
	KUNIT_CASE(only_nofail_passes_the_limit),
	KUNIT_CASE(handler_hears_a_cache_and_makes_room_for_it),
	KUNIT_CASE(fail_nth_counts_each_allocation_of_a_cache),
	KUNIT_CASE(zalloc_and_init_on_alloc_clear_recycled_objects),
	KUNIT_CASE(init_on_free_wipes_all_of_an_object_but_its_link),
	KUNIT_CASE(every_context_allocates_and_frees),
	KUNIT_CASE(arguments_are_evaluated_once),
	{}
};

KPOOL_SUITE(cache);
