// SPDX-License-Identifier: GPL-2.0-only
/* A pool that lives at its limit: its handler evicts the oldest entry at each call. */
#include "scale.h"

static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct lru *lru = container_of(handler, struct lru, handler);
	struct list_head *oldest = lru->entries.next;

	if (list_empty(&lru->entries))
		return false;
	list_del(oldest);
	kpool_free(oldest);
	lru->evictions++;
	return true;
}

int lru_create(struct lru *lru, size_t limit)
{
	struct kpool_options options = { .limit = limit };

	*lru = (struct lru){ .pool = kpool_create("lru", &options), .handler.reclaim = evict };
	if (IS_ERR(lru->pool))
		return PTR_ERR(lru->pool);
	INIT_LIST_HEAD(&lru->entries);
	kpool_set_oom_handler(lru->pool, &lru->handler);
	return 0;
}

/* @size is at least that of a list_head. */
int lru_add(struct lru *lru, size_t size)
{
	struct list_head *entry = kpool_alloc(lru->pool, size, GFP_KERNEL);

	if (!entry)
		return -ENOMEM;
	list_add_tail(entry, &lru->entries);
	return 0;
}

/* Add entries until one is evicted. */
int lru_fill(struct lru *lru, size_t size)
{
	unsigned long evictions = lru->evictions;
	int err = 0;

	while (!err && lru->evictions == evictions)
		err = lru_add(lru, size);
	return err;
}

void lru_destroy(struct lru *lru)
{
	while (evict(&lru->handler, 0, GFP_KERNEL))
		cond_resched();
	kpool_destroy(lru->pool);
}
