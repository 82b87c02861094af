// SPDX-License-Identifier: GPL-2.0-only
/* What a pool with a handler and no limit does, and in which order, when the machine is full. */
#include "conditions.h"

#include <linux/oom.h>

#include "compat.h"

/* Handler calls that show that the pool lives on by eviction. */
#define ENOUGH_CALLS	4
/* What one of them frees: more than the page allocator's per-CPU lists may swallow. */
#define EVICTED_BYTES	SZ_8M

/* Only the task that runs the command touches these. */
static struct task_struct *caller;
static struct link *entries;
static LIST_HEAD(ballast);
static unsigned int handler_calls, reclaims;

static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	bool any = entries;
	size_t freed;

	handler_calls++;
	for (freed = 0; entries && freed < EVICTED_BYTES; freed += size) {
		struct link *entry = entries;

		entries = entry->next;
		kpool_free(entry);
	}
	return any;
}

static struct kpool_oom_handler evictor = { .reclaim = evict };

/* The OOM killer is about to run. Spare its victim, but fail if it runs for the caller. */
static int before_a_kill(struct notifier_block *block, unsigned long unused, void *freed)
{
	if (!expect(current != caller)) {
		dump_stack();
		chain_free(&entries);
		ballast_drop(&ballast);
	}
	*(unsigned long *)freed = 1;
	return NOTIFY_OK;
}

static struct notifier_block oom_watch = { .notifier_call = before_a_kill };

static unsigned long count_reclaim(struct shrinker *shrinker, struct shrink_control *sc)
{
	if (current == READ_ONCE(caller))
		reclaims++;
	return 1024;
}

/* A consumer's shrinker may do this, even in the reclaim that the pool's own request has begun. */
static unsigned long shrink_pool(struct shrinker *shrinker, struct shrink_control *sc)
{
	kpool_shrink(pool);
	return SHRINK_STOP;
}

static unsigned long shrink_nothing(struct shrinker *shrinker, struct shrink_control *sc)
{
	return SHRINK_STOP;
}

/* Run @check with the handler, and with a shrinker that has @scan. */
static int with_reclaim(void (*check)(size_t size), size_t size, kpool_shrinker_fn *scan)
{
	struct shrinker *shrinker;

	if (size < sizeof(struct link))
		return -EINVAL;
	shrinker = kpool_shrinker_new(count_reclaim, scan, 0, "consumer", NULL);
	if (!shrinker)
		return -ENOMEM;
	WRITE_ONCE(caller, current);
	handler_calls = 0;
	register_oom_notifier(&oom_watch);
	kpool_set_oom_handler(pool, &evictor);

	check(size);

	kpool_set_oom_handler(pool, NULL);
	unregister_oom_notifier(&oom_watch);
	kpool_shrinker_delete(shrinker);
	chain_free(&entries);
	expect_empty(pool);
	return verdict();
}

static void overfill(size_t size)
{
	while (handler_calls < ENOUGH_CALLS && !verdict()) {
		void *entry = kpool_alloc(pool, size, GFP_KERNEL);

		expect(chain_add(&entries, entry));
		cond_resched();
	}
	expect(stats_of(pool).bytes_peak >> PAGE_SHIFT > totalram_pages() / 4);
}

int evict_when_full(unsigned long size)
{
	return with_reclaim(overfill, size, shrink_nothing);
}

int shrink_when_full(unsigned long size)
{
	return with_reclaim(overfill, size, shrink_pool);
}

/* The pool's cgroup has room for twice @size, but not for two and a half times. */
static void ask_for_too_much(size_t size)
{
	void *objects[3], *p = kpool_alloc(pool, size, GFP_KERNEL);

	expect(p && chain_grow(&entries, 100, 256, GFP_KERNEL) == 100);
	expect(!kpool_realloc(pool, p, size * 3 / 2, GFP_KERNEL | __GFP_NOWARN));
	kpool_free(p);
	expect(!kpool_alloc_bulk(pool, size, GFP_KERNEL | __GFP_NOWARN, 3, objects));
	expect(!handler_calls);
}

int refuse_too_much(unsigned long size)
{
	return with_reclaim(ask_for_too_much, size, shrink_nothing);
}

/* Leave only the emergency reserves, and count direct reclaim from here on. */
static void leave_reserves(void)
{
	ballast_take(&ballast, GFP_ATOMIC);
	reclaims = 0;
}

static void draw_on_reserves(size_t size)
{
	struct kpool_cache *cache = kpool_cache_create(pool, "urgent", size, NULL);
	gfp_t gfp = GFP_KERNEL | __GFP_MEMALLOC;

	KPOOL_SCOPED_ARENA(arena, pool);
	struct link *urgent = NULL;
	unsigned int i;

	if (!expect(!IS_ERR(cache)))
		return;
	/* The handler has something to evict, and so would return true. */
	expect(chain_grow(&entries, 4, 2 * PAGE_SIZE, GFP_KERNEL) == 4);
	for (i = 0; i < 4; i++) {
		leave_reserves();
		expect(chain_add(&urgent, kpool_alloc(pool, size, gfp)));
		expect(chain_add(&urgent, kpool_cache_alloc(cache, gfp)));
		expect(kpool_arena_alloc(&arena, size, gfp));
		expect(!reclaims);
		expect(!handler_calls);
	}
	ballast_drop(&ballast);
	chain_free(&urgent);
	kpool_cache_destroy(cache);
}

int use_reserves(unsigned long size)
{
	return with_reclaim(draw_on_reserves, size, shrink_nothing);
}
