// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watching, as a watched module sees it in its own debugfs files. Only this file's
 * calls are watched, and each case frees all that it allocates.
 *
 * Macros define and list functions, and numbers are read from the middle of a text.
 * checkpatch-ignore: COMPLEX_MACRO,MACRO_WITH_FLOW_CONTROL,MACRO_ARG_REUSE,CONSIDER_KSTRTO
 */
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "outside.h"

#define ESCAPE_ROWS	256
#define QUIET_ATOMIC	(GFP_ATOMIC | __GFP_NOWARN)

/* For a function that a file must name. */
#define named		noinline __noclone

static void expect_row(struct kunit *test, const char *file, const char *row)
{
	const char *text = read_file(test, file);
	char line[100];

	snprintf(line, sizeof(line), "\n%s\n", row);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(text, line), "no '%s' in %.300s", row, text);
}

static unsigned long figure(struct kunit *test, const char *key)
{
	const char *row = strstr(read_file(test, "stats"), key);

	KUNIT_ASSERT_NOT_NULL(test, row);
	return simple_strtoul(row + strlen(key) + 1, NULL, 10);
}

/* The sum of the first column of @file, and the number of its @rows. */
static unsigned long total(struct kunit *test, const char *file, unsigned int *rows)
{
	const char *end = strchr(read_file(test, file), '\n');
	unsigned long sum = 0;

	for (*rows = 0; end[1]; end = strchr(end + 1, '\n'), ++*rows)
		sum += simple_strtoul(end + 1, NULL, 10);
	return sum;
}

static unsigned long escapes(struct kunit *test)
{
	unsigned int rows;

	return total(test, "escapes", &rows);
}

/* At most one of the objects has a size that is no multiple of 8. */
static void expect_live(struct kunit *test, unsigned long objects, unsigned long bytes)
{
	unsigned int rows;

	KUNIT_EXPECT_EQ(test, figure(test, "objects"), objects);
	KUNIT_EXPECT_EQ(test, figure(test, "bytes_held"), ALIGN(bytes, 8));
	KUNIT_EXPECT_EQ(test, total(test, "callsites", &rows), bytes);
}

struct call {
	void *p;
	size_t size;
	bool refused;
};

static void call_kmalloc(void *data)
{
	struct call *call = data;

	call->p = kmalloc(call->size, QUIET_ATOMIC);
}

static void call_krealloc(void *data)
{
	struct call *call = data;
	void *moved = krealloc(call->p, call->size, QUIET_ATOMIC);

	call->refused = !moved;
	call->p = moved ?: call->p;
}

static void call_kfree(void *data)
{
	kfree(data);
}

static void *alloc_in(enum context context, size_t size)
{
	struct call call = { .size = size };

	run_in(context, call_kmalloc, &call);
	return call.p;
}

/* False if it was refused. */
static bool realloc_in(enum context context, void **p, size_t size)
{
	struct call call = { .p = *p, .size = size };

	run_in(context, call_krealloc, &call);
	*p = call.p;
	return !call.refused;
}

static void figures_follow_an_object_in_every_context(struct kunit *test)
{
	enum context context;
	void *p;

	need_files(test);
	for (context = 0; context < NR_CONTEXTS; context++) {
		p = alloc_in(context, 33);
		expect_live(test, 1, 33);
		expect_row(test, "callsites", "33 1 call_kmalloc [kpool_test]");

		/* In place, moved, and smaller. */
		KUNIT_EXPECT_TRUE(test, realloc_in(context, &p, 50));
		expect_live(test, 1, 50);
		KUNIT_EXPECT_TRUE(test, realloc_in(context, &p, 3001));
		expect_live(test, 1, 3001);
		KUNIT_EXPECT_TRUE(test, realloc_in(context, &p, 9));
		expect_row(test, "callsites", "9 1 call_krealloc [kpool_test]");

		run_in(context, call_kfree, p);
		expect_live(test, 0, 0);
	}
	KUNIT_EXPECT_EQ(test, escapes(test), 0);
}

static void failed_realloc_keeps_the_record(struct kunit *test)
{
	unsigned long failures;
	enum context context;
	void *p;

	need_files(test);
	failures = figure(test, "failures");
	for (context = 0; context < NR_CONTEXTS; context++) {
		p = alloc_in(context, 40);
		/* The kernel refuses the first two, and kpool the third. */
		KUNIT_EXPECT_FALSE(test, realloc_in(context, &p, KMALLOC_MAX_SIZE + 1));
		KUNIT_EXPECT_FALSE(test, realloc_in(context, &p, SIZE_MAX));
		KUNIT_EXPECT_EQ(test, write_file(test, "fail_nth", 1), 0);
		KUNIT_EXPECT_FALSE(test, realloc_in(context, &p, 400));

		expect_live(test, 1, 40);
		expect_row(test, "callsites", "40 1 call_kmalloc [kpool_test]");
		kfree(p);
		expect_live(test, 0, 0);
	}
	KUNIT_EXPECT_EQ(test, figure(test, "failures") - failures, 3 * NR_CONTEXTS);
}

static void realloc_of_null_allocates_and_to_zero_frees(struct kunit *test)
{
	void *p = NULL;

	need_files(test);
	KUNIT_EXPECT_TRUE(test, realloc_in(IN_TASK, &p, 24));
	expect_live(test, 1, 24);
	KUNIT_EXPECT_TRUE(test, realloc_in(IN_TASK, &p, 0));
	expect_live(test, 0, 0);
}

struct by_rcu {
	long filler;
	struct rcu_head rcu;
};

static void free_under_a_raw_lock(void *data)
{
	static DEFINE_RAW_SPINLOCK(lock);
	struct by_rcu *object = data;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	kfree_rcu(object, rcu);
	raw_spin_unlock_irqrestore(&lock, flags);
}

static void kfree_rcu_under_a_raw_spinlock_drops_the_record(struct kunit *test)
{
	enum context context;
	void *p;

	need_files(test);
	for (context = 0; context < NR_CONTEXTS; context++) {
		p = alloc_in(context, sizeof(struct by_rcu));
		expect_live(test, 1, sizeof(struct by_rcu));
		run_in(context, free_under_a_raw_lock, p);
		expect_live(test, 0, 0);
	}
}

static void call_kfree_twice(void *data)
{
	void *again = data;

	OPTIMIZER_HIDE_VAR(again);
	kfree(data);
	kfree(again);
}

static void double_free_is_reported_in_every_context(struct kunit *test)
{
	enum context context;
	unsigned long errors;

	need_files(test);
	errors = figure(test, "errors");
	for (context = 0; context < NR_CONTEXTS; context++)
		run_in(context, call_kfree_twice, alloc_in(context, 40));
	KUNIT_EXPECT_EQ(test, figure(test, "errors") - errors, NR_CONTEXTS);
	KUNIT_EXPECT_EQ(test, logged(test, "double free: 40-byte object"), NR_CONTEXTS);
	expect_live(test, 0, 0);
}

static void free_shared(void *p, unsigned int id)
{
	kfree(p);
}

static void just_one_of_racing_frees_is_right(struct kunit *test)
{
	unsigned long errors;
	unsigned int i;

	need_files(test);
	errors = figure(test, "errors");
	for (i = 0; i < 10; i++)
		race(test, free_shared, alloc_in(IN_TASK, 40));
	KUNIT_EXPECT_EQ(test, figure(test, "errors") - errors, 10 * (RACERS - 1));
	expect_live(test, 0, 0);
}

static void realloc_keeps_contents_and_zeroes_what_was_red(struct kunit *test)
{
	static const size_t sizes[] = { 8, 9, 30, 20, 50, 3, 64, 5000, 9000 };
	size_t i, old = 0;
	u8 *p = NULL, *moved;

	for (i = 0; i < ARRAY_SIZE(sizes); old = sizes[i++]) {
		size_t kept = min(old, sizes[i]);

		moved = krealloc(p, sizes[i], GFP_KERNEL | __GFP_ZERO);
		KUNIT_ASSERT_NOT_NULL(test, moved);
		p = moved;
		KUNIT_EXPECT_NULL(test, memchr_inv(p, 0x5a, kept));
		KUNIT_EXPECT_NULL(test, memchr_inv(p + kept, 0, sizes[i] - kept));
		memset(p, 0x5a, sizes[i]);
	}
	kfree(p);
	KUNIT_EXPECT_EQ(test, logged(test, "overrun"), 0);
}

/* With its red zone the object has 64 bytes, so the kernel grows it in place. */
static void realloc_keeps_what_other_code_has_added(struct kunit *test)
{
	void *p = outside_realloc(alloc_in(IN_TASK, 40), 60);

	memset(p, 0x5a, 60);
	KUNIT_EXPECT_TRUE(test, realloc_in(IN_TASK, &p, 200));
	KUNIT_EXPECT_NULL(test, memchr_inv(p, 0x5a, 60));
	kfree(p);
}

static void limit_refuses_all_but_nofail_and_shrinking(struct kunit *test)
{
	void *first, *last, *forced;
	enum context context;

	need_files(test);
	KUNIT_ASSERT_EQ(test, write_file(test, "limit", 1000), 0);
	first = alloc_in(IN_TASK, 600);
	for (context = 0; context < NR_CONTEXTS; context++)
		KUNIT_EXPECT_NULL(test, alloc_in(context, 401));
	KUNIT_EXPECT_NULL(test, vmalloc(401));
	KUNIT_EXPECT_FALSE(test, realloc_in(IN_TASK, &first, 1001));
	/* The old size and the new are not both counted. */
	KUNIT_EXPECT_TRUE(test, realloc_in(IN_TASK, &first, 1000));
	KUNIT_EXPECT_TRUE(test, realloc_in(IN_TASK, &first, 600));
	last = alloc_in(IN_TASK, 400);
	expect_live(test, 2, 1000);

	forced = kmalloc(200, GFP_KERNEL | __GFP_NOFAIL);
	KUNIT_EXPECT_TRUE(test, realloc_in(IN_TASK, &first, 592));
	expect_live(test, 3, 1192);
	KUNIT_EXPECT_EQ(test, write_file(test, "limit", 999), -EBUSY);

	kfree(first);
	kfree(last);
	kfree(forced);
	KUNIT_EXPECT_EQ(test, write_file(test, "limit", 0), 0);
	expect_live(test, 0, 0);
}

static void just_the_nth_fails_and_nofail_is_not_counted(struct kunit *test)
{
	enum context context;
	unsigned int n;
	void *p;

	need_files(test);
	for (context = 0; context < NR_CONTEXTS; context++) {
		KUNIT_EXPECT_EQ(test, write_file(test, "fail_nth", 3), 0);
		for (n = 1; n <= 5; n++) {
			p = kmalloc(64, GFP_KERNEL | __GFP_NOFAIL);
			KUNIT_EXPECT_EQ(test, figure(test, "objects"), 1);
			kfree(p);
			p = alloc_in(context, 64);
			KUNIT_EXPECT_EQ(test, !p, n == 3);
			kfree(p);
		}
		KUNIT_EXPECT_STREQ(test, read_file(test, "fail_nth"), "0\n");
	}
	expect_live(test, 0, 0);
}

/* A constructor keeps the cache from being merged with another. */
static void construct(void *object)
{
}

static struct kmem_cache *new_cache(struct kunit *test)
{
	struct kmem_cache *cache = kmem_cache_create("kpool_watched", 200, 0, 0, construct);

	KUNIT_ASSERT_NOT_NULL(test, cache);
	return cache;
}

static void failure_in_a_bulk_call_undoes_it(struct kunit *test)
{
	struct kmem_cache *cache;
	void *objects[5];

	need_files(test);
	cache = new_cache(test);
	KUNIT_EXPECT_EQ(test, write_file(test, "fail_nth", 4), 0);
	KUNIT_EXPECT_FALSE(test, kmem_cache_alloc_bulk(cache, GFP_KERNEL, 5, objects));
	/* The cache itself is an object of no size. */
	expect_live(test, 1, 0);

	KUNIT_ASSERT_TRUE(test, kmem_cache_alloc_bulk(cache, GFP_KERNEL, 5, objects));
	expect_live(test, 6, 1000);
	kmem_cache_free_bulk(cache, 5, objects);
	kmem_cache_destroy(cache);
	expect_live(test, 0, 0);
}

static named void two_calls(void **objects)
{
	objects[0] = kmalloc(104, GFP_KERNEL);
	objects[1] = vmalloc(5000);
}

static named void *one_call(void)
{
	return kstrdup("seven..", GFP_KERNEL);
}

static void sites_are_summed_by_function(struct kunit *test)
{
	void *objects[5];

	need_files(test);
	objects[4] = one_call();
	two_calls(objects);
	two_calls(objects + 2);
	KUNIT_EXPECT_STREQ(test, read_file(test, "callsites"),
			   "bytes objects caller\n10208 4 two_calls [kpool_test]\n"
			   "8 1 one_call [kpool_test]\n");

	kfree(objects[0]);
	vfree(objects[1]);
	vfree(objects[3]);
	kfree(objects[4]);
	KUNIT_EXPECT_STREQ(test, read_file(test, "callsites"),
			   "bytes objects caller\n104 1 two_calls [kpool_test]\n");
	kfree(objects[2]);
	expect_row(test, "calls", "4 two_calls [kpool_test]");
	expect_row(test, "calls", "1 one_call [kpool_test]");
}

static void need_tracepoints(struct kunit *test)
{
	need_files(test);
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		kunit_skip(test, "needs tracepoints");
}

static named void *from_cache(struct kmem_cache *cache)
{
	return kmem_cache_alloc(cache, GFP_KERNEL);
}

static void outside_free_is_an_escape(struct kunit *test)
{
	struct kmem_cache *cache;
	enum context context;

	need_tracepoints(test);
	for (context = 0; context < NR_CONTEXTS; context++)
		run_in(context, freers[0], alloc_in(context, 40));
	cache = new_cache(test);
	outside_cache_free(cache, from_cache(cache));
	kmem_cache_destroy(cache);

	expect_live(test, 0, 0);
	expect_row(test, "escapes", "4 call_kmalloc[kpool_test] freer_0[kpool_test]");
	expect_row(test, "escapes", "1 from_cache[kpool_test] outside_cache_free[kpool_test]");
}

/* Have an object freed unseen, and then call @alloc until its address comes back. */
static void expect_unseen_escape(struct kunit *test, void *(*alloc)(struct kmem_cache *cache))
{
	void **objects = kunit_kcalloc(test, SZ_1K, sizeof(*objects), GFP_KERNEL);
	unsigned long before = escapes(test);
	struct kmem_cache *cache;
	void *neighbour, *p;
	unsigned int n = 0;

	KUNIT_ASSERT_NOT_NULL(test, objects);
	cache = new_cache(test);
	/* The neighbour keeps the slab, and the shrink empties KASAN's quarantine. */
	neighbour = outside_cache_alloc(cache);
	p = from_cache(cache);
	outside_bulk_free(cache, p);
	kmem_cache_shrink(cache);
	expect_live(test, 2, 200);
	KUNIT_EXPECT_EQ(test, escapes(test), before);

	do {
		objects[n] = alloc(cache);
	} while (objects[n++] != p && n < SZ_1K);
	KUNIT_EXPECT_PTR_EQ(test, objects[n - 1], p);
	KUNIT_EXPECT_EQ(test, escapes(test), before + 1);
	KUNIT_EXPECT_NOT_NULL(test, strstr(read_file(test, "escapes"),
					   " from_cache[kpool_test] (unseen)\n"));

	while (n--)
		kmem_cache_free(cache, objects[n]);
	kmem_cache_free(cache, neighbour);
	kmem_cache_destroy(cache);
	expect_live(test, 0, 0);
}

static void address_that_the_module_reuses_is_an_unseen_escape(struct kunit *test)
{
	need_files(test);
	expect_unseen_escape(test, from_cache);
}

static void address_that_other_code_reuses_is_an_unseen_escape(struct kunit *test)
{
	need_tracepoints(test);
	expect_unseen_escape(test, outside_cache_alloc);
}

static void debug_pools_object_is_reported_and_kept_from_the_kernel(struct kunit *test)
{
	static const char report[] = "given to kfree() instead of kpool_free(): 64-byte object";
	struct kpool *pool;
	void *p, *mixed[2];

	need_files(test);
	pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	p = kpool_zalloc(pool, 64, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, p);

	run_in(IN_HARDIRQ, call_kfree, p);
	KUNIT_EXPECT_EQ(test, logged(test, "now in call_kfree"), 1);
	expect_misuse(test, pool, report);
	free_under_a_raw_lock(p);
	expect_misuse(test, pool, report);
	KUNIT_EXPECT_FALSE(test, realloc_in(IN_TASK, &p, 500));
	expect_misuse(test, pool, report);
	mixed[0] = p;
	mixed[1] = alloc_in(IN_TASK, 64);
	kfree_bulk(2, mixed);
	expect_misuse(test, pool, report);

	expect_live(test, 0, 0);
	EXPECT_STAT(test, pool, objects, 1);
	KUNIT_EXPECT_NULL(test, memchr_inv(p, 0, 64));
	kpool_free(p);
}

static bool looks_addresses_up(struct kpool *pool)
{
	return test_bit(__KPOOL_CARE_DEBUG, &((struct __kpool_head *)pool)->careful);
}

static void watching_leaves_sized_frees_on_their_fast_path(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *watched = alloc_in(IN_TASK, 64);

	KUNIT_EXPECT_FALSE(test, looks_addresses_up(pool));
	KUNIT_EXPECT_FALSE(test, looks_addresses_up(kpool_default));
	kfree(watched);

	NEW_POOL(test, .flags = KPOOL_DEBUG);
	KUNIT_EXPECT_TRUE(test, looks_addresses_up(pool));
}

#define EACH_MAKER(f) \
	f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16)

#define DEFINE_MAKER(n)				\
static named void *maker_##n(void)		\
{						\
	return kmalloc(n, GFP_KERNEL);		\
}

#define LIST_MAKER(n)	maker_##n,

EACH_MAKER(DEFINE_MAKER)

static void last_row_takes_the_escapes_that_have_no_room(struct kunit *test)
{
	static void *(*const makers[])(void) = { EACH_MAKER(LIST_MAKER) };
	unsigned int i, rows, rows_before, pairs = ARRAY_SIZE(makers) * NR_FREERS;
	unsigned long before;
	char last[40];

	need_tracepoints(test);
	before = total(test, "escapes", &rows_before);
	for (i = 0; i < pairs; i++)
		freers[i % NR_FREERS](makers[i / NR_FREERS]());
	/* A pair that has a row keeps it. */
	freers[1](makers[0]());

	KUNIT_EXPECT_EQ(test, total(test, "escapes", &rows), before + pairs + 1);
	KUNIT_EXPECT_EQ(test, rows, ESCAPE_ROWS);
	expect_row(test, "escapes", "2 maker_1[kpool_test] freer_1[kpool_test]");
	sprintf(last, "%u (others) (others)", rows_before + pairs - (ESCAPE_ROWS - 1));
	expect_row(test, "escapes", last);
	expect_live(test, 0, 0);
}

/* Escapes are never forgotten, so the first case expects none, and the last fills the file. */
static struct kunit_case cases[] = {
	KUNIT_CASE(figures_follow_an_object_in_every_context),
	KUNIT_CASE(failed_realloc_keeps_the_record),
	KUNIT_CASE(realloc_of_null_allocates_and_to_zero_frees),
	KUNIT_CASE(kfree_rcu_under_a_raw_spinlock_drops_the_record),
	KUNIT_CASE(double_free_is_reported_in_every_context),
	KUNIT_CASE(just_one_of_racing_frees_is_right),
	KUNIT_CASE(realloc_keeps_contents_and_zeroes_what_was_red),
	KUNIT_CASE(realloc_keeps_what_other_code_has_added),
	KUNIT_CASE(limit_refuses_all_but_nofail_and_shrinking),
	KUNIT_CASE(just_the_nth_fails_and_nofail_is_not_counted),
	KUNIT_CASE(failure_in_a_bulk_call_undoes_it),
	KUNIT_CASE(sites_are_summed_by_function),
	KUNIT_CASE(outside_free_is_an_escape),
	KUNIT_CASE(address_that_the_module_reuses_is_an_unseen_escape),
	KUNIT_CASE(address_that_other_code_reuses_is_an_unseen_escape),
	KUNIT_CASE(watching_leaves_sized_frees_on_their_fast_path),
	KUNIT_CASE(debug_pools_object_is_reported_and_kept_from_the_kernel),
	KUNIT_CASE(last_row_takes_the_escapes_that_have_no_room),
	{}
};

KPOOL_SUITE(watch);
