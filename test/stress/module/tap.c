// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's allocators, with a test's hooks around them. This is linked into kpool.ko. */
#define KPOOL_TAP_ITSELF
#include <linux/export.h>
#include <linux/rcupdate.h>

#include "tap.h"
#include "tap_calls.h"

static const struct kpool_tap __rcu *hooks;

/**
 * kpool_tap_set() - install the hooks, and wait until the old ones have returned
 * @tap: the hooks, or NULL
 *
 * Context: Process context. May sleep.
 */
void kpool_tap_set(const struct kpool_tap *tap)
{
	if (xchg(&hooks, RCU_INITIALIZER(tap)))
		synchronize_rcu();
}
EXPORT_SYMBOL_GPL(kpool_tap_set);

static bool refuses_runs(void)
{
	const struct kpool_tap *tap;
	bool refuses;

	rcu_read_lock();
	tap = rcu_dereference(hooks);
	refuses = tap && tap->refuses_runs();
	rcu_read_unlock();
	return refuses;
}

static void taken(const void *key, size_t bytes, unsigned int count)
{
	const struct kpool_tap *tap;

	rcu_read_lock();
	tap = rcu_dereference(hooks);
	if (tap && key)
		tap->taken(key, bytes, count);
	rcu_read_unlock();
}

static unsigned long returning(const void *key)
{
	const struct kpool_tap *tap;
	unsigned long receipt;

	rcu_read_lock();
	tap = rcu_dereference(hooks);
	receipt = tap && key ? tap->returning(key) : 0;
	rcu_read_unlock();
	return receipt;
}

static void returned(unsigned long receipt)
{
	const struct kpool_tap *tap;

	if (!receipt)
		return;
	rcu_read_lock();
	tap = rcu_dereference(hooks);
	if (tap)
		tap->returned(receipt);
	rcu_read_unlock();
}

/* With no @node this follows the task's memory policy, which %NUMA_NO_NODE does not. */
struct page *kpool_tap_alloc_pages(const int *node, gfp_t gfp, unsigned int order)
{
	struct page *page;

	/* The kernel makes a short run for any caller that lets it try hard enough. */
	if (order && refuses_runs() && (order > PAGE_ALLOC_COSTLY_ORDER ||
					(gfp & __GFP_NORETRY) || !gfpflags_allow_blocking(gfp)))
		return NULL;
	page = node ? alloc_pages_node(*node, gfp, order) : alloc_pages(gfp, order);

	/* kpool may split a run that is not compound. */
	if (gfp & __GFP_COMP)
		taken(page, PAGE_SIZE << order, 1);
	else
		taken(page, PAGE_SIZE, 1U << order);
	return page;
}

void kpool_tap_free_pages(struct page *page, unsigned int order)
{
	unsigned long i, receipt = returning(page);

	/* Once they are free, the other pages of an unsplit run could be taken again at once. */
	for (i = 1; !PageHead(page) && i < 1UL << order; i++)
		returned(returning(page + i));
	__free_pages(page, order);
	returned(receipt);
}

void *kpool_tap_taken(void *p, size_t bytes)
{
	taken(p, bytes, 1);
	return p;
}

void *kpool_tap_mapped(void *p, size_t bytes)
{
	const struct kpool_tap *tap;

	rcu_read_lock();
	tap = rcu_dereference(hooks);
	if (tap && !p)
		tap->exhausted();
	rcu_read_unlock();
	return kpool_tap_taken(p, PAGE_ALIGN(bytes));
}

void kpool_tap_free(void (*free)(const void *p), const void *p)
{
	unsigned long receipt = returning(p);

	free(p);
	returned(receipt);
}
