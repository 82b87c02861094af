// SPDX-License-Identifier: GPL-2.0-only
/*
 * Failing kpool's requests to the kernel.
 *
 * A pool that is refused tries again, so a call survives any one failure, and
 * must. To see NULL, the script has the kernel refuse a whole kind of request.
 */
#include "conditions.h"

#include <linux/mempool.h>

#define GFP		(GFP_KERNEL | __GFP_NOWARN)
#define OLD_SIZE	200
#define OLD_BYTE	0x5a

/* What a call may change. It starts with an object and an arena allocation of OLD_SIZE. */
struct scene {
	struct kpool *pool;
	struct kpool_cache *cache;
	struct kpool_arena arena;
	void *object, *piece, *batch[6];
	size_t batched;
};

static void *alloc(struct scene *scene, size_t size)
{
	scene->batch[0] = kpool_alloc(scene->pool, size, GFP);
	scene->batched = 1;
	return scene->batch[0];
}

static void *bulk(struct scene *scene, size_t size)
{
	size_t n = size > PAGE_SIZE ? 3 : 6;

	if (!kpool_alloc_bulk(scene->pool, size, GFP, n, scene->batch))
		return NULL;
	scene->batched = n;
	return scene->batch[n - 1];
}

static void *resize(struct scene *scene, size_t size)
{
	void *p = kpool_realloc(scene->pool, scene->object, size, GFP);

	scene->object = p ?: scene->object;
	return p;
}

/* Aligned so that it cannot fit the current block. */
static void *arena_alloc(struct scene *scene, size_t size)
{
	return kpool_arena_alloc_aligned(&scene->arena, size, size > 1024 ? 8 : PAGE_SIZE, GFP);
}

static void *arena_resize(struct scene *scene, size_t size)
{
	void *p = kpool_arena_realloc(&scene->arena, scene->piece, OLD_SIZE, size, GFP);

	scene->piece = p ?: scene->piece;
	return p;
}

static void *arena_reserve(struct scene *scene, size_t size)
{
	int err = kpool_arena_reserve(&scene->arena, size, GFP);

	expect(!err || err == -ENOMEM);
	return err ? NULL : kpool_arena_alloc_bytes(&scene->arena, size, GFP);
}

static void construct(void *object)
{
	*(u8 *)object = OLD_BYTE;
}

static const struct kpool_cache_options bare, constructed = { .ctor = construct };
static const struct kpool_cache_options type_safe = {
	.align = 256,
	.flags = KPOOL_TYPESAFE_BY_RCU,
	.ctor = construct,
};

static void *cache_alloc(struct scene *scene, size_t size)
{
	scene->batch[0] = kpool_cache_alloc(scene->cache, GFP);
	scene->batched = 1;
	return scene->batch[0];
}

static void *cache_alloc_billed(struct scene *scene, size_t size)
{
	scene->batch[0] = kpool_cache_alloc(scene->cache, GFP | __GFP_ACCOUNT);
	scene->batched = 1;
	return scene->batch[0];
}

static const struct trial {
	/* Returns what it allocated, which holds @size bytes, or NULL. */
	void *(*call)(struct scene *scene, size_t size);
	size_t size;
	const struct kpool_cache_options *options;	/* of the scene's cache, if it has one */
} trials[] = {
	{ alloc, 48 },			/* a refill of one block */
	{ alloc, 1024 },		/* of several */
	{ alloc, 3072 },		/* of blocks that are runs of pages */
	{ alloc, 5000 },		/* large, from kmalloc */
	{ alloc, 5 * PAGE_SIZE },	/* from pages, or else vmalloc */
	{ bulk, 2048 },
	{ bulk, 5000 },
	{ resize, 1000 },
	{ resize, 5 * PAGE_SIZE },
	{ arena_alloc, 100 },
	{ arena_alloc, 4000 },
	{ arena_alloc, 5 * PAGE_SIZE },
	{ arena_resize, 3 * PAGE_SIZE },
	{ arena_reserve, 3 * PAGE_SIZE },
	{ cache_alloc, 48, &bare },
	{ cache_alloc, 48, &constructed },
	{ cache_alloc, 3072, &type_safe },
	{ cache_alloc, 5 * PAGE_SIZE, &constructed },
	{ cache_alloc_billed, 48, &type_safe },
};

static bool set_scene(struct scene *scene, struct kpool *which)
{
	*scene = (struct scene){ .pool = which };
	kpool_arena_init(&scene->arena, which);
	scene->object = kpool_alloc(which, OLD_SIZE, GFP);
	scene->piece = kpool_arena_alloc(&scene->arena, OLD_SIZE, GFP);
	if (!expect(scene->object && scene->piece))
		return false;
	memset(scene->object, OLD_BYTE, OLD_SIZE);
	memset(scene->piece, OLD_BYTE, OLD_SIZE);
	return true;
}

static void clear_scene(struct scene *scene)
{
	expect(!memchr_inv(scene->object, OLD_BYTE, OLD_SIZE));
	expect(!memchr_inv(scene->piece, OLD_BYTE, OLD_SIZE));
	kpool_free_bulk(scene->batched, scene->batch);
	kpool_cache_destroy(scene->cache);
	kpool_free(scene->object);
	kpool_arena_destroy(&scene->arena);
	expect_empty(scene->pool);
}

/* Stop failing. Returns whether the chosen request was reached. */
static bool disarm(void)
{
	bool fired = !current->fail_nth;

	WRITE_ONCE(current->fail_nth, 0);
	current->make_it_fail = 0;
	return fired;
}

/* Fail the @nth request, or with 0 those that the script chose. Returns whether one failed. */
static bool attempt(struct kpool *which, const struct trial *trial, unsigned int nth)
{
	struct kpool_stats before, after;
	struct scene scene;
	bool fired;
	void *p;

	if (!set_scene(&scene, which))
		return false;
	if (trial->options) {
		scene.cache = kpool_cache_create(which, "faulty", trial->size, trial->options);
		if (!expect(!IS_ERR(scene.cache)))
			return false;
	}
	before = stats_of(which);
	WRITE_ONCE(current->fail_nth, nth);
	current->make_it_fail = !nth;
	p = trial->call(&scene, trial->size);
	fired = disarm();
	after = stats_of(which);

	expect(p || !nth);
	expect(after.failures == before.failures + !p);
	if (p) {
		expect(!trial->options || !trial->options->ctor || *(u8 *)p == OLD_BYTE);
		memset(p, OLD_BYTE, trial->size);
	} else {
		expect(after.objects == before.objects);
		expect(after.bytes_in_use == before.bytes_in_use);
		expect(after.arena_bytes == before.arena_bytes);
	}
	clear_scene(&scene);
	if (verdict())
		pr_err("in %ps() of %zu bytes, request %u\n", trial->call, trial->size, nth);
	return nth ? fired : !p;
}

static int run_trials(unsigned int flags, bool one_at_a_time)
{
	struct kpool *which = kpool_create("faulty", &(struct kpool_options){ .flags = flags });
	const struct trial *trial;
	unsigned int nth, total = 0;

	if (IS_ERR(which))
		return PTR_ERR(which);
	for (trial = trials; trial < trials + ARRAY_SIZE(trials) && !verdict(); trial++) {
		if (!one_at_a_time) {
			total += attempt(which, trial, 0);
			continue;
		}
		for (nth = 1; !verdict() && attempt(which, trial, nth); nth++)
			total++;
		expect(nth > 1);
	}
	kpool_destroy(which);
	pr_info("%u %s, in %zu calls\n", total, one_at_a_time ? "requests failed" : "got NULL",
		ARRAY_SIZE(trials));
	expect(total);
	return verdict();
}

int fail_each(unsigned long flags)
{
	return run_trials(flags, true);
}

int fail_all(unsigned long flags)
{
	return run_trials(flags, false);
}

/* A pool does without its debugfs files, so not every failure refuses it. */
int fail_in_create(unsigned long flags)
{
	unsigned int nth = 0, refused = 0;
	struct scene scene;
	struct kpool *made;
	bool fired;

	do {
		WRITE_ONCE(current->fail_nth, ++nth);
		made = kpool_create("faulty", &(struct kpool_options){ .flags = flags });
		fired = disarm();
		if (IS_ERR(made)) {
			expect(fired && PTR_ERR(made) == -ENOMEM);
			refused++;
		} else if (set_scene(&scene, made)) {
			clear_scene(&scene);
		}
		kpool_destroy(made);
	} while (fired && !verdict());

	pr_info("%u requests failed, and %u refused the pool\n", nth - 1, refused);
	expect(refused);
	return verdict();
}

/* Fail the @nth request of a create. Returns whether it was reached. */
static bool attempt_cache(struct kpool *which, unsigned int nth, unsigned int *refused)
{
	struct kpool_cache *cache;
	bool fired;
	u8 *p;

	WRITE_ONCE(current->fail_nth, nth);
	cache = kpool_cache_create(which, "faulty", 48, &type_safe);
	fired = disarm();
	if (IS_ERR(cache)) {
		expect(fired && PTR_ERR(cache) == -ENOMEM);
		++*refused;
	} else {
		p = kpool_cache_alloc(cache, GFP);
		expect(p && *p == OLD_BYTE);
		kpool_cache_free(cache, p);
	}
	kpool_cache_destroy(cache);
	return fired;
}

static bool attempt_mempool(struct kpool *which, unsigned int nth, unsigned int *refused)
{
	struct kpool_cache *cache = kpool_cache_create(which, "faulty", 3072, &constructed);
	mempool_t *mempool;
	bool fired;

	if (!expect(!IS_ERR(cache)))
		return false;
	WRITE_ONCE(current->fail_nth, nth);
	mempool = kpool_mempool_create(cache, 6);
	fired = disarm();
	expect(mempool || fired);
	expect(stats_of(which).objects == (mempool ? 6 : 0));
	*refused += !mempool;
	mempool_destroy(mempool);
	kpool_cache_destroy(cache);
	return fired;
}

static int run_creates(unsigned int flags,
		       bool (*create)(struct kpool *which, unsigned int nth, unsigned int *refused))
{
	struct kpool *which = kpool_create("faulty", &(struct kpool_options){ .flags = flags });
	unsigned int nth = 0, refused = 0;
	bool fired;

	if (IS_ERR(which))
		return PTR_ERR(which);
	do {
		fired = create(which, ++nth, &refused);
		expect_empty(which);
	} while (fired && !verdict());
	kpool_destroy(which);

	pr_info("%u requests failed, and %u refused %ps()\n", nth - 1, refused, create);
	expect(refused);
	return verdict();
}

int fail_in_cache_create(unsigned long flags)
{
	return run_creates(flags, attempt_cache);
}

int fail_in_mempool_create(unsigned long flags)
{
	return run_creates(flags, attempt_mempool);
}
