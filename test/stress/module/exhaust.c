// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running the machine out of memory while everything else goes on. Ballast takes
 * what is free, and an OOM notifier gives some back whenever the killer is about
 * to run. So nobody is killed, and a caller that may sleep is still served.
 */
#include "stress.h"

#include <linux/oom.h>

#define BALLAST_ORDER	6
#define ROUNDS		2
#define ENTRY_SIZE	2048
#define EVICTIONS	4

static DEFINE_SPINLOCK(ballast_lock);
static LIST_HEAD(ballast);	/* the longest runs first; @ballast_lock */
static atomic_long_t exhaustions, killers;
static unsigned long ended;	/* the last of them, in jiffies */

/* A cache with no limit, which only the task in stress_exhaust() uses. */
static struct task_struct *filler;
static void **entries;
static unsigned int evictions;

static void take_ballast(gfp_t gfp)
{
	struct page *page;
	int order;

	gfp |= __GFP_COMP | __GFP_NOWARN;
	for (order = BALLAST_ORDER; order >= 0; order--) {
		while ((page = alloc_pages(gfp, order))) {
			spin_lock(&ballast_lock);
			if (order == BALLAST_ORDER)
				list_add(&page->lru, &ballast);
			else
				list_add_tail(&page->lru, &ballast);
			spin_unlock(&ballast_lock);
			cond_resched();
		}
	}
}

/* Returns how many pages were freed. */
static unsigned long drop_ballast(unsigned long pages)
{
	unsigned long freed = 0;
	struct page *page;

	while (freed < pages) {
		spin_lock(&ballast_lock);
		page = list_first_entry_or_null(&ballast, struct page, lru);
		if (page)
			list_del(&page->lru);
		spin_unlock(&ballast_lock);
		if (!page)
			break;
		freed += compound_nr(page);
		__free_pages(page, compound_order(page));
		cond_resched();
	}
	return freed;
}

static int killer_comes(struct notifier_block *block, unsigned long unused, void *freed)
{
	struct stress_call *call = stress_this_call();

	if (call && current == READ_ONCE(filler))
		expect_that(call->handler_calls, "the OOM killer came before the handler");
	atomic_long_inc(&killers);
	/* With no ballast left it has all just been freed, which is as good. */
	*(unsigned long *)freed += drop_ballast(4 << BALLAST_ORDER) ?: 1;
	return NOTIFY_OK;
}

static bool free_entry(void)
{
	void **entry = entries;

	if (entry) {
		entries = *entry;
		kpool_free(entry);
	}
	return entry;
}

static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	stress_this_call()->handler_calls++;
	evictions++;
	return free_entry();
}

/*
 * Allocate until the handler has had to make room several times. That may take
 * long while others have ballast dropped, so stop after @operations of theirs.
 */
static void fill(struct kpool *pool, unsigned long operations)
{
	u64 end = stress_operations() + operations;

	evictions = 0;
	while (evictions < EVICTIONS && stress_operations() < end && !verdict()) {
		struct stress_call *call = stress_call_begin(NO_ACCOUNT);
		void **entry = kpool_alloc(pool, ENTRY_SIZE, GFP_KERNEL);

		stress_call_end(call);
		if (!expect(entry))
			break;
		*entry = entries;
		entries = entry;
		cond_resched();
	}
	while (free_entry())
		cond_resched();
}

/* Keep the machine out of memory while the workers do about @operations. One at a time. */
void stress_exhaust(unsigned long operations)
{
	struct notifier_block notifier = { .notifier_call = killer_comes };
	struct kpool_oom_handler handler = { .reclaim = evict };
	struct kpool *pool = kpool_create("filler", NULL);
	unsigned int round;

	if (!expect(!IS_ERR(pool)))
		return;
	kpool_set_oom_handler(pool, &handler);
	WRITE_ONCE(filler, current);
	register_oom_notifier(&notifier);

	take_ballast(GFP_NOWAIT);
	fill(pool, operations);
	for (round = 0; round < ROUNDS; round++) {
		/* This takes the reserves too, so that atomic callers are refused. */
		take_ballast(GFP_ATOMIC);
		stress_wait(operations / ROUNDS);
	}

	drop_ballast(ULONG_MAX);
	unregister_oom_notifier(&notifier);
	WRITE_ONCE(ended, jiffies);
	WRITE_ONCE(filler, NULL);
	stress_retire(pool);
	atomic_long_inc(&exhaustions);
}

/* Whether a request that has just returned may have found the machine full. */
bool stress_lately_exhausted(void)
{
	return READ_ONCE(filler) || jiffies - READ_ONCE(ended) < HZ;
}

void stress_exhaust_report(struct stress_limits *seen)
{
	seen->exhaustions = atomic_long_read(&exhaustions);
	seen->killers = atomic_long_read(&killers);
}
