// SPDX-License-Identifier: GPL-2.0-only
/*
 * A machine that is really out of memory. No caller here may wake the OOM
 * killer, and everything is given back before the script runs again.
 */
#include "conditions.h"

#include <linux/oom.h>
#include <linux/sched/mm.h>

#define ATOMIC		(GFP_ATOMIC | __GFP_NOWARN)
#define PATIENT		(GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
#define RESERVE_PAGES	32

void ballast_take(struct list_head *pages, gfp_t gfp)
{
	struct page *page;

	while ((page = alloc_page(gfp | __GFP_NOWARN))) {
		list_add(&page->lru, pages);
		cond_resched();
	}
}

static void drop(struct list_head *pages, unsigned long stride)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, pages, lru) {
		if (!(page_to_pfn(page) % stride)) {
			list_del(&page->lru);
			__free_page(page);
		}
	}
}

void ballast_drop(struct list_head *pages)
{
	drop(pages, 1);
}

/* Allocate until refused. Returns how many objects came first. */
static unsigned long exhaust(struct link **chain, size_t size, gfp_t gfp)
{
	u64 failures = stats_of(pool).failures;
	unsigned long count = chain_grow(chain, ULONG_MAX, size, gfp);

	expect(stats_of(pool).failures == failures + 1);
	return count;
}

/* With no page left, every way in gives NULL, and what is live stays whole. */
static unsigned long with_no_pages(struct link **chain)
{
	static const size_t sizes[] = { 3 * PAGE_SIZE, 3000, 1000, 200, 48 };
	u8 *old = kpool_alloc(pool, 100, ATOMIC);
	unsigned long i, count = 0;
	void *batch[32];

	KPOOL_SCOPED_ARENA(arena, pool);

	if (!expect(old))
		return 0;
	memset(old, 0x5a, 100);
	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		count += exhaust(chain, sizes[i], ATOMIC);
	while (kpool_arena_alloc(&arena, 100, ATOMIC))
		cond_resched();

	expect(!kpool_alloc_bulk(pool, SZ_256K, ATOMIC, ARRAY_SIZE(batch), batch));
	expect(kpool_arena_reserve(&arena, SZ_1M, ATOMIC) == -ENOMEM);
	if (expect(!kpool_realloc(pool, old, SZ_1M, ATOMIC))) {
		expect(!memchr_inv(old, 0x5a, 100));
		kpool_free(old);
	}
	expect(stats_of(pool).objects == count);
	return count;
}

/* Returns what a pool keeps of RESERVE_PAGES, which @gfp gets when an atomic caller gets none. */
static u64 kept_of_reserves(struct list_head *ballast, bool from_arena, gfp_t gfp,
			    bool in_reclaim)
{
	struct link *chain = NULL;
	struct kpool_arena arena;
	unsigned int i, flags = 0;
	void *p;

	kpool_shrink(pool);
	kpool_arena_init(&arena, pool);
	for (i = 0; i < RESERVE_PAGES * 8; i++) {
		ballast_take(ballast, ATOMIC);
		if (in_reclaim)
			flags = memalloc_noreclaim_save();
		if (from_arena)
			p = kpool_arena_alloc(&arena, PAGE_SIZE / 8, gfp);
		else
			p = kpool_alloc(pool, PAGE_SIZE / 8, gfp);
		if (in_reclaim)
			memalloc_noreclaim_restore(flags);
		if (expect(p) && !from_arena)
			chain_add(&chain, p);
	}
	/* A header doubles each of these objects. A page for each would use the reserves up. */
	expect(stats_of(pool).bytes_held < 3 * RESERVE_PAGES * PAGE_SIZE);
	chain_free(&chain);
	kpool_arena_destroy(&arena);
	return stats_of(pool).bytes_held;
}

/* The odd page may come free meanwhile, and that one may be kept. */
static void with_only_reserves(struct list_head *ballast)
{
	u64 most = RESERVE_PAGES / 2 * PAGE_SIZE;

	expect(kept_of_reserves(ballast, false, ATOMIC | __GFP_MEMALLOC, false) < most);
	expect(kept_of_reserves(ballast, true, ATOMIC | __GFP_MEMALLOC, false) < most);
	expect(kept_of_reserves(ballast, false, ATOMIC, true) < most);
	expect(kept_of_reserves(ballast, true, ATOMIC, true) < most);
}

/* With only lone pages left, whatever needs no run of them is served. */
static void with_lone_pages(struct link **chain)
{
	unsigned long i, spare = global_zone_page_state(NR_FREE_PAGES);
	struct link *link;
	bool mapped = false;

	expect(exhaust(chain, 16 * PAGE_SIZE, ATOMIC) * 16 < spare / 4);
	expect(chain_grow(chain, 1000, 48, ATOMIC) == 1000);
	/* This class's blocks are runs, so each object must get a block of its own. */
	expect(chain_grow(chain, 1000, 1500, ATOMIC) == 1000);
	expect(chain_grow(chain, 16, 64 * PAGE_SIZE, PATIENT) == 16);
	for (i = 0, link = *chain; link && i < 16; i++, link = link->next)
		mapped |= is_vmalloc_addr(link);
	expect(mapped);
}

static struct task_struct *exhauster;

/* Any other task that wants a page meanwhile tries again, and does not kill the script for it. */
static int excuse_bystander(struct notifier_block *block, unsigned long unused, void *freed)
{
	if (expect(current != exhauster))
		*(unsigned long *)freed = 1;
	return NOTIFY_OK;
}

int run_out(unsigned long unused)
{
	struct notifier_block excuse = { .notifier_call = excuse_bystander };
	struct link *chain = NULL;
	unsigned long first, count;
	LIST_HEAD(ballast);

	exhauster = current;
	register_oom_notifier(&excuse);
	first = exhaust(&chain, 1024, PATIENT);
	chain_free(&chain);
	expect(first > totalram_pages() / 8 * (PAGE_SIZE / 1024));

	/* Atomic callers then live on the reserves, and use them up. */
	ballast_take(&ballast, PATIENT);
	count = with_no_pages(&chain);
	chain_free(&chain);
	expect(count);
	with_only_reserves(&ballast);

	drop(&ballast, 2);
	with_lone_pages(&chain);
	chain_free(&chain);
	ballast_drop(&ballast);
	expect_empty(pool);

	expect(chain_grow(&chain, first / 8 * 7, 1024, PATIENT) == first / 8 * 7);
	chain_free(&chain);
	expect_empty(pool);
	unregister_oom_notifier(&excuse);
	pr_info("refused after %lu KiB, and after %lu objects from the reserves\n", first, count);
	return verdict();
}
