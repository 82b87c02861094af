// SPDX-License-Identifier: GPL-2.0-only
/* Making memory scarce, and seeing the OOM killer start without letting it kill. */
#include <linux/oom.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "pressure.h"

#define HELD_BACK	SZ_16M
/* Well above the watermarks, which fragmentation raises. */
#define SCATTERED	(24 * SZ_1M)

/* With no reclaim of any kind, so that taking all there is starts nothing. */
#define GFP_AT_HAND	__GFP_NOWARN

static DEFINE_MUTEX(lock);
static LIST_HEAD(held);			/* runs of pages; @lock */
static bool fragmented;			/* @lock */
static atomic_t own_starts, all_starts;
static struct task_struct *watcher;	/* set while the notifier is registered */

/* Hold runs of @order until they come to @bytes, or the kernel has no more. */
static void hold(unsigned int order, size_t bytes)
{
	size_t n = bytes >> (PAGE_SHIFT + order);
	struct page *page;

	while (n-- && (page = alloc_pages(GFP_AT_HAND | __GFP_COMP, order))) {
		list_add(&page->lru, &held);
		cond_resched();
	}
}

static void release_all(void)
{
	struct page *page, *next;

	mutex_lock(&lock);
	list_for_each_entry_safe(page, next, &held, lru) {
		list_del(&page->lru);
		__free_pages(page, compound_order(page));
		cond_resched();
	}
	fragmented = false;
	mutex_unlock(&lock);
}

static int avert_kill(struct notifier_block *block, unsigned long unused, void *freed)
{
	atomic_inc(&all_starts);
	if (current == watcher)
		atomic_inc(&own_starts);
	send_sig(SIGKILL, watcher, 1);
	release_all();
	*(unsigned long *)freed += 1;
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = avert_kill };

void watch_oom_killer(struct kunit *test)
{
	if (totalram_pages() > SZ_2G / PAGE_SIZE)
		kunit_skip(test, "takes most of the memory, so needs a guest of at most 2 GiB");
	if (!watcher) {
		watcher = get_task_struct(current);
		allow_signal(SIGKILL);
		register_oom_notifier(&notifier);
	}
	mutex_lock(&lock);
	if (list_empty(&held))
		hold(PAGE_ALLOC_COSTLY_ORDER, HELD_BACK);
	mutex_unlock(&lock);
}

void fragment_memory(struct kunit *test)
{
	struct page *page, *next;
	unsigned int order, n;
	LIST_HEAD(pairs);

	watch_oom_killer(test);
	mutex_lock(&lock);
	if (fragmented)
		goto unlock;

	for (n = 0; n < SCATTERED / PAGE_SIZE && (page = alloc_pages(GFP_AT_HAND, 1)); n++) {
		split_page(page, 1);
		list_add(&page->lru, &pairs);
	}
	for (order = get_order(min_t(size_t, KMALLOC_MAX_SIZE, SZ_4M)); order; order--)
		hold(order, SIZE_MAX);
	list_for_each_entry_safe(page, next, &pairs, lru) {
		__free_page(page + 1);
		list_move(&page->lru, &held);
	}
	/* The runs that the watermark kept back can be had now. */
	for (order = PAGE_ALLOC_COSTLY_ORDER; order; order--)
		hold(order, SIZE_MAX);
	fragmented = true;
unlock:
	mutex_unlock(&lock);
}

struct oom_starts oom_starts(void)
{
	struct oom_starts starts = { atomic_xchg(&own_starts, 0), atomic_xchg(&all_starts, 0) };

	flush_signals(current);
	return starts;
}

void end_pressure(void)
{
	if (!watcher)
		return;
	release_all();
	unregister_oom_notifier(&notifier);
	put_task_struct(watcher);
	watcher = NULL;
	atomic_set(&own_starts, 0);
	atomic_set(&all_starts, 0);
}
