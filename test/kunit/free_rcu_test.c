// SPDX-License-Identifier: GPL-2.0-only
/* kpool_free_rcu(). Waiting objects are read in the open, so KASAN must allow it too. */
#include <linux/completion.h>

#include "objects.h"

#define SEED		0x31
#define READER_MS	50
#define MAX_KINDS	16

struct first {
	struct rcu_head rcu;
};

struct inner {
	u8 before[24];
	struct rcu_head rcu;
};

/* Its rcu_head is at the greatest offset allowed, and crosses into the next page. */
struct far {
	u8 before[4096 - __alignof__(struct rcu_head)];
	struct rcu_head rcu;
};

enum place { FIRST, INNER, FAR, NR_PLACES };

static size_t offset_of(enum place place)
{
	if (place == FIRST)
		return 0;
	return place == INNER ? offsetof(struct inner, rcu) : offsetof(struct far, rcu);
}

static bool fits(enum place place, size_t size)
{
	return offset_of(place) + sizeof(struct rcu_head) <= size;
}

/* Reports name this function. */
static noinline void retire(void *p, enum place place)
{
	if (place == FIRST)
		kpool_free_rcu((struct first *)p, rcu);
	else if (place == INNER)
		kpool_free_rcu((struct inner *)p, rcu);
	else
		kpool_free_rcu((struct far *)p, rcu);
	barrier();
}

static void null_is_ignored_and_the_pointer_is_evaluated_once(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	const struct inner *objects[] = { NULL, must_alloc(test, pool, sizeof(struct inner)) };
	u64 strays = STAT(kpool_default, errors);
	unsigned int i = 0;

	kpool_free_rcu(objects[i++], rcu);
	kpool_free_rcu(objects[i++], rcu);
	KUNIT_EXPECT_EQ(test, i, 2);
	kpool_shrink(pool);
	EXPECT_STAT(test, kpool_default, errors, strays);
}

/* One object of each kind that has room for an rcu_head at @place. */
struct batch {
	struct kpool *pool;
	enum place place;
	unsigned int n;
	void *objects[MAX_KINDS];
	size_t sizes[MAX_KINDS];

	void (*wait)(struct kpool *pool);
	struct completion entered;
	bool left, misled, returned_early;
};

static struct batch *new_batch(struct kunit *test, struct kpool *pool, enum place place)
{
	struct batch *batch = scratch(test, sizeof(*batch));
	const struct object_kind *kind;

	batch->pool = pool;
	batch->place = place;
	init_completion(&batch->entered);
	for (kind = object_kinds; kind->name; kind++) {
		if (!fits(place, kind->size))
			continue;
		KUNIT_ASSERT_LT(test, batch->n, MAX_KINDS);
		batch->sizes[batch->n] = min_t(size_t, kind->size, 5000);
		batch->objects[batch->n] = must_make(test, pool, kind);
		memset(batch->objects[batch->n], SEED, batch->sizes[batch->n]);
		batch->n++;
	}
	return batch;
}

static void retire_batch(void *data)
{
	struct batch *batch = data;
	unsigned int i;

	for (i = 0; i < batch->n; i++)
		retire(batch->objects[i], batch->place);
}

static void check_contexts(struct kunit *test, struct kpool *pool)
{
	enum context context;

	for (context = 0; context < NR_CONTEXTS; context++) {
		run_in(context, retire_batch, new_batch(test, pool, context % NR_PLACES));
		kpool_shrink(pool);
		EXPECT_STAT(test, pool, objects, 0);
		EXPECT_STAT(test, pool, bytes_held, 0);
	}
}

static void every_kind_of_object_is_freed_from_every_context(struct kunit *test)
{
	in_both_pools(test, check_contexts);
}

/* All but the rcu_head of each. Freed vmalloc memory would fault, and take the guest with it. */
static bool is_whole(const struct batch *batch)
{
	size_t from = offset_of(batch->place), to = from + sizeof(struct rcu_head);
	unsigned int i;

	for (i = 0; i < batch->n; i++) {
		const void *p = batch->objects[i];

		if (is_vmalloc_addr(p) ? !vmalloc_to_page(p) :
		    !all_bytes(p, SEED, from) || !all_bytes(p + to, SEED, batch->sizes[i] - to))
			return false;
	}
	return true;
}

static void read_batch(struct batch *batch)
{
	unsigned long end;

	rcu_read_lock();
	complete(&batch->entered);
	end = jiffies + msecs_to_jiffies(READER_MS);
	do
		batch->misled = !is_whole(batch);
	while (!batch->misled && time_before(jiffies, end));
	WRITE_ONCE(batch->left, true);
	rcu_read_unlock();
}

static void free_under_a_reader(void *data, unsigned int id)
{
	struct batch *batch = data;

	if (id == 1) {
		read_batch(batch);
	} else if (id == 0) {
		wait_for_completion(&batch->entered);
		retire_batch(batch);
		batch->wait(batch->pool);
		batch->returned_early = !READ_ONCE(batch->left);
	}
}

static void check_wait(struct kunit *test, struct kpool *pool, enum place place,
		       void (*wait)(struct kpool *pool))
{
	struct batch *batch = new_batch(test, pool, place);

	batch->wait = wait;
	race(test, free_under_a_reader, batch);
	KUNIT_EXPECT_FALSE_MSG(test, batch->misled, "offset %zu", offset_of(place));
	KUNIT_EXPECT_FALSE_MSG(test, batch->returned_early, "offset %zu", offset_of(place));
}

static void check_shrink(struct kunit *test, struct kpool *pool)
{
	enum place place;

	for (place = 0; place < NR_PLACES; place++) {
		check_wait(test, pool, place, kpool_shrink);
		EXPECT_STAT(test, pool, objects, 0);
		EXPECT_STAT(test, pool, bytes_held, 0);
	}
}

static void object_is_whole_under_a_reader_and_shrink_waits(struct kunit *test)
{
	check_shrink(test, NEW_POOL(test));
}

static void debug_object_is_whole_under_a_reader_and_shrink_waits(struct kunit *test)
{
	check_shrink(test, NEW_POOL(test, .flags = KPOOL_DEBUG));
}

static void destroy_waits_and_reports_no_leak(struct kunit *test)
{
	unsigned int debug;

	for (debug = 0; debug < 2; debug++) {
		struct kpool_options options = { .flags = debug ? KPOOL_DEBUG : 0 };
		struct kpool *pool = kpool_create("kunit-rcu", &options);

		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
		check_wait(test, pool, INNER, kpool_destroy);
		KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit-rcu"), 0);
	}
}

static void check_cache_destroy(struct kunit *test, struct kpool *pool)
{
	unsigned int i;

	for (i = 0; i < NR_CACHE_KINDS; i++) {
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[i]);

		retire(must_take(test, cache, GFP_KERNEL), INNER);
		retire(must_take(test, cache, GFP_KERNEL), INNER);
		retire(must_take(test, cache, GFP_KERNEL_ACCOUNT), INNER);
		kpool_cache_destroy(cache);
		EXPECT_STAT(test, pool, objects, 0);
		KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit"), 0);
	}
}

static void cache_destroy_waits_and_reports_no_leak(struct kunit *test)
{
	in_both_pools(test, check_cache_destroy);
}

static void check_charge(struct kunit *test, struct kpool *pool)
{
	void *p = must_alloc(test, pool, 4 * PAGE_SIZE);
	u64 held = STAT(pool, bytes_held);

	KUNIT_ASSERT_EQ(test, kpool_set_limit(pool, held), 0);
	rcu_read_lock();
	retire(p, FIRST);
	p = kpool_alloc(pool, 4 * PAGE_SIZE, GFP_NOWAIT | __GFP_NOWARN);
	rcu_read_unlock();
	KUNIT_EXPECT_NULL(test, p);
	kpool_free(p);

	kpool_shrink(pool);
	kpool_free(must_alloc(test, pool, 4 * PAGE_SIZE));
}

static void full_pool_can_free_and_stays_charged_under_a_reader(struct kunit *test)
{
	in_both_pools(test, check_charge);
}

/* Every other object goes, from each place in a block, and no neighbour may go for it. */
static void just_the_object_that_holds_the_head_is_freed(struct kunit *test)
{
	static const size_t sizes[] = { 16, 40, 200, 1000, sizeof(struct far), 9000, 40000 };
	struct kpool *pool = NEW_POOL(test, .max_small = SZ_64K);
	void **objects = scratch(test, 40 * sizeof(*objects));
	unsigned int i, j;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (j = 0; j < 40; j++) {
			objects[j] = must_alloc(test, pool, sizes[i]);
			memset(objects[j], SEED, sizes[i]);
		}
		for (j = 0; j < 40; j += 2)
			retire(objects[j], fits(j % NR_PLACES, sizes[i]) ? j % NR_PLACES : FIRST);
		kpool_shrink(pool);
		EXPECT_STAT(test, pool, objects, 20);

		for (j = 0; j < 40; j += 2)
			objects[j] = memset(must_alloc(test, pool, sizes[i]), 0, sizes[i]);
		for (j = 1; j < 40; j += 2)
			KUNIT_EXPECT_TRUE(test, all_bytes(objects[j], SEED, sizes[i]));
		kpool_free_bulk(40, objects);
	}
}

static void churn(void *pool, unsigned int id)
{
	unsigned int i;

	for (i = 0; i < VOLUME(5000, 300); i++) {
		retire(kpool_alloc(pool, 40 + 8 * id, i % 8 ? GFP_KERNEL : GFP_KERNEL_ACCOUNT),
		       INNER);
		cond_resched();
	}
}

static void check_unaided(struct kunit *test, struct kpool *pool)
{
	unsigned int tries;

	race(test, churn, pool);
	for (tries = 0; tries < 3000 && STAT(pool, objects); tries++)
		schedule_timeout_uninterruptible(msecs_to_jiffies(10));
	EXPECT_STAT(test, pool, objects, 0);
}

static void racing_frees_all_complete_without_a_shrink(struct kunit *test)
{
	in_both_pools(test, check_unaided);
}

static void double_free_is_reported_in_a_debug_pool(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	void *p = must_alloc(test, pool, 40);

	rcu_read_lock();
	retire(p, INNER);
	retire(p, INNER);
	rcu_read_unlock();
	expect_misuse(test, pool, "double free: 40-byte*freed by retire*now in retire");

	p = must_alloc(test, pool, 40);
	retire(p, FIRST);
	kpool_free(p);
	expect_misuse(test, pool, "double free: 40-byte*freed by retire");

	p = must_alloc(test, pool, 40);
	kpool_free(p);
	retire(p, FIRST);
	expect_misuse(test, pool, "double free: 40-byte*now in retire");
}

static void kmalloc_memory_is_reported_and_left_alone(struct kunit *test)
{
	u64 strays = STAT(kpool_default, errors);
	void *p = scratch(test, 64);

	fill(p, 64, SEED);
	retire(p, INNER);
	kpool_shrink(kpool_default);
	EXPECT_STAT(test, kpool_default, errors, strays + 1);
	KUNIT_EXPECT_TRUE(test, filled(p, 64, SEED));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(null_is_ignored_and_the_pointer_is_evaluated_once),
	KUNIT_CASE(every_kind_of_object_is_freed_from_every_context),
	KUNIT_CASE(object_is_whole_under_a_reader_and_shrink_waits),
	KUNIT_CASE(debug_object_is_whole_under_a_reader_and_shrink_waits),
	KUNIT_CASE(destroy_waits_and_reports_no_leak),
	KUNIT_CASE(cache_destroy_waits_and_reports_no_leak),
	KUNIT_CASE(full_pool_can_free_and_stays_charged_under_a_reader),
	KUNIT_CASE(just_the_object_that_holds_the_head_is_freed),
	KUNIT_CASE(racing_frees_all_complete_without_a_shrink),
	KUNIT_CASE(double_free_is_reported_in_a_debug_pool),
	KUNIT_CASE(kmalloc_memory_is_reported_and_left_alone),
	{}
};

KPOOL_SUITE(free_rcu);
