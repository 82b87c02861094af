// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freeing an object after an RCU grace period.
 *
 * An object is queued by the first word of its rcu_head, which is all that some
 * kernels' kfree_rcu() provides.
 */
#include "cache/typed.h"
#include "pool/route.h"

struct kpool_rcu_queue kpool_rcu_objects;

/* What an object that waits is counted as. */
struct kpool_waiting {
	struct kpool *pool;
	size_t bytes;
	bool small;
};

/* The object that @head lies in. */
static const void *object_of(const void *head)
{
	struct kpool_block *block = kpool_small_block(head);
	const void *p = PTR_ALIGN_DOWN(head, 8);
	struct kpool_block_info info;

	if (block)
		return head - (unsigned int)(head - block->base) % block->bin->cache->stride;

	/* The lookup knows a large object only by its start, which is not far back. */
	for (; head - p < __KPOOL_RCU_OFFSET_MAX; p -= 8)
		if (kpool_lookup(p, &info) == KPOOL_ADDRESS_LARGE)
			return p;
	return head;	/* its header has been damaged since, and the free will report that */
}

/* False if @p is guarded, or a mistake. */
static bool examine(const void *p, struct kpool_waiting *waiting)
{
	struct kpool_block_info info;

	switch (kpool_lookup(p, &info)) {
	case KPOOL_ADDRESS_SMALL:
		waiting->pool = info.bin->cache->pool;
		waiting->bytes = info.bin->cache->stride;
		waiting->small = true;
		return true;
	case KPOOL_ADDRESS_LARGE:
		waiting->pool = kpool_large_pool(&info);
		waiting->bytes = info.held;
		waiting->small = false;
		return true;
	default:
		return false;
	}
}

static void free_now(const void *p, struct kpool_waiting waiting)
{
	struct kpool *pool = waiting.pool;

	/* This object may be all that keeps a destroyed pool alive. */
	rcu_read_lock();
	kpool_free(p);
	if (waiting.small) {
		kpool_count(pool, KPOOL_RCU_SMALL_BYTES, -waiting.bytes);
		/* A grace period has ended, so the handlers' count starts again. */
		if (atomic_long_read(&pool->evicted_by_rcu))
			atomic_long_set(&pool->evicted_by_rcu, 0);
	}
	/* Pairs with __kpool_rcu_bytes(): an object that counts as freed is on its list. */
	smp_wmb();
	kpool_count(pool, KPOOL_RCU_FREED, waiting.bytes);
	rcu_read_unlock();
}

/* @deferred is written over the start of the object, which no reader can see any more. */
static void free_large(struct kpool_deferred *deferred)
{
	struct kpool_waiting waiting;

	if (examine(deferred, &waiting))
		free_now(deferred, waiting);
}

static size_t free_object(struct llist_node *head)
{
	const void *p = object_of(head);
	struct kpool_waiting waiting;

	if (!examine(p, &waiting)) {
		kpool_free(p);
		return 0;
	}
	if (waiting.bytes > KPOOL_RIPE_BYTES) {
		kpool_defer((void *)p, free_large, KPOOL_NOW);
		return 0;
	}
	free_now(p, waiting);
	return waiting.bytes;
}

/* @head is the rcu_head in @p. */
void __kpool_free_rcu(const void *p, void *head)
{
	struct kpool_waiting waiting;

	/* A guarded object waits by its record, so that a second free is noticed. */
	if (!examine(p, &waiting)) {
		struct kpool_free_call call = { .caller = _RET_IP_, .rcu = true };

		if (!kpool_guard_free(p, call))
			kpool_free_slow(p, _RET_IP_);
		return;
	}

	if (unlikely(!READ_ONCE(waiting.pool->frees_by_rcu)))
		WRITE_ONCE(waiting.pool->frees_by_rcu, true);
	kpool_count(waiting.pool, KPOOL_RCU_GIVEN, waiting.bytes);
	if (waiting.small)
		kpool_count(waiting.pool, KPOOL_RCU_SMALL_BYTES, waiting.bytes);
	kpool_rcu_queue_add(&kpool_rcu_objects, head, waiting.bytes);
}
EXPORT_SYMBOL_GPL(__kpool_free_rcu);

/*
 * Sleep until the objects of @pool that have been given to kpool_free_rcu() so
 * far are freed. False if @timeout comes first.
 */
bool kpool_free_rcu_wait(struct kpool *pool, long timeout)
{
	if (!kpool_rcu_bytes(pool))
		return true;
	if (!kpool_rcu_queue_wait(&kpool_rcu_objects, timeout))
		return false;
	kpool_run_deferred();
	return true;
}

/* Free some of what has waited its grace period, before @pool takes memory for @req. */
void __kpool_free_ripe(struct kpool *pool, const struct kpool_request *req)
{
	if (READ_ONCE(pool->frees_by_rcu))
		kpool_rcu_queue_help(&kpool_rcu_objects);
	if (kpool_deferred(pool))
		kpool_rcu_queue_help(&kpool_rcu_calls);
	if (req->size > KPOOL_RIPE_BYTES / 2 && kpool_may_sleep(req))
		kpool_run_deferred();
}

int kpool_free_rcu_init(void)
{
	return kpool_rcu_queue_init(&kpool_rcu_objects, free_object);
}

void kpool_free_rcu_exit(void)
{
	kpool_rcu_queue_exit(&kpool_rcu_objects);
}
