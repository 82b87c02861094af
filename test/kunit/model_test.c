// SPDX-License-Identifier: GPL-2.0-only
/* Seeded random calls to a pool and its caches, checked against a record of what is live. */
#include "caches.h"

#define SLOTS	192
#define RUN	8	/* slots in one bulk call */

/* A typed cache. */
struct type {
	struct kpool_cache *cache;
	struct kpool_cache_options options;
	size_t size;
};

struct model {
	struct kunit *test;
	struct kpool *pool;
	struct kpool_options options;
	struct rnd_state random;
	struct type types[NR_CACHE_KINDS];
	void *objects[SLOTS];
	struct type *typed[SLOTS];	/* NULL for an object of the pool itself */
	size_t sizes[SLOTS];
	u8 seeds[SLOTS];
	u64 failures;
};

static size_t pick_size(struct model *model)
{
	static const u32 bounds[] = { 16, 64, 64, 64, 256, 256, 256, 700 };
	u32 dice = below(&model->random, 64);
	size_t size = 1 + below(&model->random, dice < 60 ? bounds[dice % 8] : 3000 << (dice - 60));

	return below(&model->random, 4) ? size : ALIGN(size, 32);
}

static gfp_t pick_gfp(struct model *model)
{
	static const gfp_t flags[] = { GFP_KERNEL_ACCOUNT, GFP_NOFS, GFP_KERNEL | __GFP_ZERO };
	u32 dice = below(&model->random, 16);

	return dice < ARRAY_SIZE(flags) ? flags[dice] : GFP_KERNEL;
}

/* Check a new object in slot @n, and fill it. */
static void adopt(struct model *model, unsigned int n, size_t size, bool zeroed)
{
	struct kunit *test = model->test;
	size_t align = model->typed[n] ? model->typed[n]->options.align : 0;
	void *p = model->objects[n];
	unsigned int i;

	KUNIT_ASSERT_EQ(test, (unsigned long)p % (align ?: promised_alignment(size)), 0);
	KUNIT_ASSERT_TRUE(test, !zeroed || all_bytes(p, 0, size));
	model->sizes[n] = 0;
	for (i = 0; i < SLOTS; i++)
		if (model->sizes[i] && p < model->objects[i] + model->sizes[i] &&
		    model->objects[i] < p + size)
			KUNIT_FAIL(test, "slots %u and %u overlap", n, i);

	model->sizes[n] = size;
	model->seeds[n] = below(&model->random, 256);
	fill(p, size, model->seeds[n]);
}

static void verify(struct model *model, unsigned int n)
{
	KUNIT_ASSERT_TRUE(model->test, filled(model->objects[n], model->sizes[n], model->seeds[n]));
}

/* Check an object that is about to be freed, and put it back as any constructor made it. */
static void retire(struct model *model, unsigned int n)
{
	verify(model, n);
	if (model->typed[n] && model->typed[n]->options.ctor)
		fill(model->objects[n], MARK_SIZE, MARK_SEED);
	model->typed[n] = NULL;
}

static void release(struct model *model, unsigned int n)
{
	struct type *type = model->typed[n];

	retire(model, n);
	if (type)
		free_by(below(&model->random, NR_WAYS), type->cache, model->objects[n]);
	else if (below(&model->random, 2))
		kpool_free(model->objects[n]);
	else
		kpool_free_sized(model->pool, model->objects[n], model->sizes[n]);
	model->objects[n] = NULL;
	model->sizes[n] = 0;
}

static void allocate(struct model *model, unsigned int n)
{
	size_t size = pick_size(model);
	gfp_t gfp = pick_gfp(model);

	release(model, n);
	model->objects[n] = kpool_alloc(model->pool, size, gfp);
	if (model->objects[n])
		adopt(model, n, size, want_init_on_alloc(gfp));
	else
		model->failures++;
}

static void allocate_typed(struct model *model, unsigned int n)
{
	struct type *type = &model->types[below(&model->random, NR_CACHE_KINDS)];
	gfp_t gfp = pick_gfp(model) & ~(type->options.ctor ? __GFP_ZERO : 0);
	bool keeps_state = type->options.ctor || type->options.flags;
	void *p;

	release(model, n);
	p = gfp == GFP_KERNEL ? kpool_cache_alloc(type->cache, GFP_KERNEL) :
				(kpool_cache_alloc)(type->cache, gfp);
	if (!p) {
		model->failures++;
		return;
	}
	KUNIT_ASSERT_TRUE(model->test, !type->options.ctor || filled(p, MARK_SIZE, MARK_SEED));
	model->objects[n] = p;
	model->typed[n] = type;
	adopt(model, n, type->size,
	      (gfp & __GFP_ZERO) || (!keeps_state && want_init_on_alloc(0)));
}

/* Replace the cache of one kind with one of another size and alignment. */
static void replace_cache(struct model *model, unsigned int kind)
{
	struct type *type = &model->types[kind];
	unsigned int n;

	for (n = 0; n < SLOTS; n++)
		if (model->typed[n] == type)
			release(model, n);
	kpool_cache_destroy(type->cache);

	type->options = cache_kinds[kind];
	type->options.align = below(&model->random, 2) << below(&model->random, 10);
	type->size = pick_size(model) + (type->options.ctor ? MARK_SIZE : 0);
	type->cache = new_cache(model->test, model->pool, type->size, &type->options);
}

static void reallocate(struct model *model, unsigned int n)
{
	size_t size = below(&model->random, 2) ? pick_size(model) : model->sizes[n] + 5;
	void *p;

	if (model->typed[n])
		release(model, n);
	verify(model, n);
	p = kpool_realloc(model->pool, model->objects[n], size, pick_gfp(model));
	if (!p) {
		model->failures++;
		return;
	}
	model->objects[n] = p;
	model->sizes[n] = min(size, model->sizes[n]);
	verify(model, n);
	adopt(model, n, size, false);
}

static void replace_run(struct model *model, unsigned int first)
{
	size_t size = pick_size(model);
	gfp_t gfp = pick_gfp(model);
	unsigned int n;
	bool served;

	for (n = first; n < first + RUN; n++) {
		retire(model, n);
		model->sizes[n] = 0;
	}
	kpool_free_bulk(RUN, &model->objects[first]);

	served = kpool_alloc_bulk(model->pool, size, gfp, RUN, &model->objects[first]);
	model->failures += !served;
	for (n = first; n < first + RUN; n++)
		if (served)
			adopt(model, n, size, want_init_on_alloc(gfp));
		else
			model->objects[n] = NULL;
}

static void compare_statistics(struct model *model)
{
	size_t objects = 0, bytes = 0, large = 0, n;
	struct kunit *test = model->test;
	struct kpool_stats stats;

	for (n = 0; n < SLOTS; n++) {
		objects += !!model->sizes[n];
		bytes += ALIGN(model->sizes[n], 8);
		large += !model->typed[n] && model->sizes[n] > (model->options.max_small ?: 4096);
	}
	kpool_get_stats(model->pool, &stats);
	KUNIT_ASSERT_EQ(test, stats.objects, objects);
	KUNIT_ASSERT_EQ(test, stats.failures, model->failures);
	KUNIT_ASSERT_GE(test, stats.large_objects, large);
	KUNIT_ASSERT_GE(test, stats.bytes_in_use, bytes);
	KUNIT_ASSERT_GE(test, stats.bytes_held, stats.bytes_in_use);
	KUNIT_ASSERT_GE(test, stats.bytes_peak, stats.bytes_held);
	KUNIT_ASSERT_LE(test, stats.bytes_peak, model->options.limit ?: SIZE_MAX);
}

/* Returns how many calls failed. */
static u64 run(struct kunit *test, u64 seed, struct kpool_options options, unsigned int steps)
{
	struct model *model = scratch(test, sizeof(*model));
	unsigned int step, n;

	model->test = test;
	model->options = options;
	model->pool = new_pool(test, &options);
	prandom_seed_state(&model->random, seed);
	for (n = 0; n < NR_CACHE_KINDS; n++)
		replace_cache(model, n);

	for (step = 1; step <= steps; step++) {
		u32 dice = below(&model->random, 100);

		n = below(&model->random, SLOTS);
		if (dice < 15)
			allocate_typed(model, n);
		else if (dice < 50)
			allocate(model, n);
		else if (dice < 75)
			reallocate(model, n);
		else if (dice < 95)
			release(model, n);
		else if (dice < 98)
			replace_run(model, ALIGN_DOWN(n, RUN));
		else
			kpool_fail_nth(model->pool, 1 + n % 10);

		if (step % 64 == 0)
			compare_statistics(model);
		if (step % 300 == 0)
			move_to(nth_cpu(step / 300));
		if (step % 700 == 0)
			replace_cache(model, step / 700 % NR_CACHE_KINDS);
		if (step % 1000 == 0)
			kpool_shrink(model->pool);
	}
	for (n = 0; n < SLOTS; n++)
		release(model, n);
	return model->failures;
}

static void ordinary_pool_follows_the_model(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(test, 1, (struct kpool_options){}, VOLUME(60000, 5000)), 0);
}

static void pool_with_few_classes_follows_the_model(struct kunit *test)
{
	struct kpool_options options = { .max_small = 100 };

	KUNIT_EXPECT_EQ(test, run(test, 2, options, VOLUME(20000, 2000)), 0);
}

static void pool_at_its_limit_follows_the_model(struct kunit *test)
{
	struct kpool_options options = { .limit = SZ_128K, .max_small = SZ_128K };

	KUNIT_EXPECT_GT(test, run(test, 3, options, VOLUME(30000, 2000)), 0);
}

static void debug_pool_with_injected_failures_follows_the_model(struct kunit *test)
{
	struct kpool_options options = { .flags = KPOOL_DEBUG };

	KUNIT_EXPECT_GT(test, run(test, 4, options, VOLUME(20000, 1500)), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(ordinary_pool_follows_the_model),
	KUNIT_CASE(pool_with_few_classes_follows_the_model),
	KUNIT_CASE(pool_at_its_limit_follows_the_model),
	KUNIT_CASE(debug_pool_with_injected_failures_follows_the_model),
	{}
};

KPOOL_SUITE(model);
