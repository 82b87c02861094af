// SPDX-License-Identifier: GPL-2.0-only
/*
 * A typed cache's stock: objects for callers that can take no lock.
 *
 * Each CPU has an array of slots, and to the rest of kpool what is in them is
 * live. An object leaves a slot by xchg() and enters one by cmpxchg(), so a call
 * may interrupt another, and a worker on any CPU may refill. Where the full slots
 * end is only a hint. A stale one makes a call step over some slots, or hides
 * objects until the next refill.
 *
 * Refills and reports are left to the stock's job, and a free that fits no slot
 * is deferred.
 */
#include "cache/cache.h"
#include "pool/route.h"
#include "pool/pool.h"

#define KPOOL_REFILL_DELAY	DIV_ROUND_UP(HZ, 100)
#define KPOOL_RETRY_MAX		(HZ / 10)

struct kpool_stock_cpu {
	void **slots;
	unsigned int top;	/* about the first empty slot; its CPU and the worker write it */
	atomic_t asked;		/* KPOOL_LATER and KPOOL_NOW, since its last refill began */
};

struct kpool_stock {
	struct kpool_stock_cpu __percpu *cpus;
	unsigned int n;		/* the slots of each CPU that are in use; 0 once it has stopped */
	unsigned int size;	/* the slots that each has; constant, as are the next two */
	unsigned int low;	/* with no more objects than this, a CPU takes the slow path */
	struct kpool_cache *cache;
	u64 bytes;		/* its part of &kpool.stock_bytes */

	struct kpool_job job ____cacheline_aligned_in_smp;
	void *waiting;		/* objects to free, linked through link_of() */
	struct kpool_deferred deferred;	/* frees those; asked for by whoever adds the first */
	atomic_t faults;	/* misuse that is yet to be reported */
	const char *fault;	/* of the latest, as is @fault_caller */
	unsigned long fault_caller;
	unsigned int retry;	/* jiffies after a failed refill; the worker's, once it can run */
};

static noinline void misuse(struct kpool_stock *stock, const char *fault, unsigned long caller)
{
	WRITE_ONCE(stock->fault, fault);
	WRITE_ONCE(stock->fault_caller, caller);
	atomic_inc_return(&stock->faults);
	kpool_job_ask(&stock->job, KPOOL_NOW);
}

static void report_faults(struct kpool_stock *stock)
{
	struct kpool *pool = stock->cache->pool;
	int faults = atomic_xchg(&stock->faults, 0);

	if (!faults)
		return;
	atomic_long_add(faults - 1, &pool->account.errors);
	kpool_misuse(pool, "cache %s: %s, in a call that takes no lock, by %pS", stock->cache->name,
		     READ_ONCE(stock->fault), (void *)READ_ONCE(stock->fault_caller));
}

/* An object is about to go into a slot. An RCU reader may still look at a type-safe one. */
static __always_inline void poison(const struct kpool_cache *cache, const void *object)
{
	if (!cache->typesafe)
		kpool_poison(object, cache->rounded, KPOOL_POISON_FREED);
	if (!cache->head.entry_offset)
		kpool_mark_uninit(object, cache->size);
}

/* Fail an allocation. This turns preemption back on. */
static noinline void *refuse(struct kpool_stock *stock, unsigned long caller)
{
	atomic_long_inc(&stock->cache->pool->account.failures);
	if (!stock->size)
		misuse(stock, "allocation without a stock", caller);
	preempt_enable_notrace();
	return NULL;
}

/*
 * Turn preemption back on, and make @object ready for the caller. The fast clear
 * rounds the size up to 8, which would reach a debug pool's red zone. Such a pool
 * always takes the @slow path, which clears the exact size.
 */
static __always_inline void *hand_out(const struct kpool_cache *cache, void *object, bool slow)
{
	preempt_enable_notrace();
	if (want_init_on_alloc(0) && !cache->head.entry_offset) {
		kpool_unpoison(object, cache->rounded);
		object = slow ? memset(object, 0, cache->size) : __kpool_cache_clear(cache, object);
	}
	kpool_unpoison(object, cache->size);
	return object;
}

/* Find an object, unless the caller has taken @object already, and ask for a refill. */
static noinline void *alloc_slow(struct kpool_cache *cache, void *object, unsigned long caller)
{
	struct kpool_stock *stock = cache->stock;
	struct kpool_stock_cpu *cpu = this_cpu_ptr(stock->cpus);
	unsigned int top;
	int when;

	if (unlikely(cache->pool->debug) && kpool_debug_should_fail(cache->pool, NULL))
		return refuse(stock, caller);

	/* The worker may have filled a slot, and not yet raised the hint. */
	for (top = min(READ_ONCE(cpu->top) + !object, stock->size); top && !object;)
		object = xchg(&cpu->slots[--top], NULL);
	WRITE_ONCE(cpu->top, top);

	when = top > stock->size / 2 ? KPOOL_LATER : KPOOL_NOW;
	if (!(atomic_read(&cpu->asked) & when) && kpool_may_ask()) {
		atomic_or(when, &cpu->asked);
		kpool_job_ask(&stock->job, when);
	}
	return object ? hand_out(cache, object, true) : refuse(stock, caller);
}

void *kpool_cache_alloc_nolock(struct kpool_cache *cache)
{
	struct kpool_stock *stock = cache->stock;
	struct kpool_stock_cpu *cpu;
	unsigned int top;
	void *object;

	preempt_disable_notrace();
	cpu = this_cpu_ptr(stock->cpus);
	top = READ_ONCE(cpu->top);
	if (unlikely(top <= stock->low))
		return alloc_slow(cache, NULL, _RET_IP_);
	object = xchg(&cpu->slots[--top], NULL);
	WRITE_ONCE(cpu->top, top);
	if (unlikely(!object || !atomic_read(&cpu->asked)))
		return alloc_slow(cache, object, _RET_IP_);
	return hand_out(cache, object, false);
}
EXPORT_SYMBOL_GPL(kpool_cache_alloc_nolock);

/* The word that links @p while it waits, or NULL if @p cannot be an object. Takes no lock. */
static void *link_of(const struct kpool_stock *stock, const void *p)
{
	struct kpool_block_info info;
	struct kpool_cache *typed;

	/* That is its entry. A type-safe object with a block of its own has its tail there. */
	if (kpool_describe(p, &info)) {
		typed = kpool_owner_cache(&info);
		return typed && (!(info.flags & KPOOL_BLOCK_OBJECT) || typed->typesafe) ?
		       (void *)p + typed->head.entry_offset : (void *)p;
	}
	/* Only a lock could tell if it is guarded. If so, the link is in its red zone. */
	p -= KPOOL_RED_ZONE;
	return stock->cache->pool->debug && IS_ALIGNED((unsigned long)p, 8) &&
	       (virt_addr_valid(p) || is_vmalloc_addr(p)) ? (void *)p : NULL;
}

static void free_waiting(struct kpool_deferred *deferred)
{
	struct kpool_stock *stock = container_of(deferred, struct kpool_stock, deferred);
	struct kpool_cache *cache = stock->cache;
	void *link, *next, *p;

	/* A destroyed cache has no job left to do this. */
	report_faults(stock);
	for (p = xchg(&stock->waiting, NULL); p; p = next) {
		link = link_of(stock, p);
		if (!link) {
			kpool_misuse(cache->pool, "cache %s: an object was written after its free",
				     cache->name);
			return;
		}
		next = (void *)__kpool_read_nocheck(link);
		__kpool_write_nocheck(link, link < p ? REPEAT_BYTE(KPOOL_RED) : 0);
		/* This object may be all that keeps a destroyed pool alive. */
		rcu_read_lock();
		kpool_cache_free(cache, p);
		kpool_defer_done(cache->pool, cache->stride, true);
		rcu_read_unlock();
		cond_resched();
	}
}

/* Leave @p to be freed later. It has just one word to spare, too few for a deferred call. */
static noinline void free_later(struct kpool_stock *stock, const void *p, unsigned long caller)
{
	void *head, *link = link_of(stock, p);

	if (!link || p == READ_ONCE(stock->waiting) ||
	    (link < p && __kpool_read_nocheck(link) != REPEAT_BYTE(KPOOL_RED))) {
		misuse(stock, "free of what is no live object, or has been underrun", caller);
		return;
	}
	if (!stock->size)
		misuse(stock, "free without a stock", caller);
	kpool_defer_begin(stock->cache->pool, stock->cache->stride, true);
	do {
		head = READ_ONCE(stock->waiting);
		__kpool_write_nocheck(link, (unsigned long)head);
	} while (cmpxchg(&stock->waiting, head, (void *)p) != head);
	if (!head)
		kpool_defer(&stock->deferred, free_waiting, KPOOL_LATER);
}

/* Put the small object @p in a slot of this CPU's. False if none is empty. */
static __always_inline bool put(struct kpool_cache *cache, void *p, unsigned long caller)
{
	struct kpool_stock_cpu *cpu;
	struct kpool_stock *stock;
	unsigned long top;
	void **slots;

	/* This comes first, so that few registers have to be saved for its call. */
	if (want_init_on_free() && cache->wipe_on_free) {
		kpool_unpoison(p, cache->stride);
		memset(p, 0, cache->stride);
		kpool_poison(p, cache->stride, KPOOL_POISON_REDZONE);
	}
	poison(cache, p);

	stock = cache->stock;
	cpu = this_cpu_ptr(stock->cpus);
	top = READ_ONCE(cpu->top);
	slots = cpu->slots;
	if (unlikely(likely(top) && READ_ONCE(slots[top - 1]) == p)) {
		misuse(stock, "double free", caller);
		return true;
	}
	for (; top < READ_ONCE(stock->n); top++) {
		if (likely(!cmpxchg(&slots[top], NULL, p))) {
			WRITE_ONCE(cpu->top, top + 1);
			return true;
		}
	}
	/* The worker may have raised the hint over a slot that had just been emptied. */
	WRITE_ONCE(cpu->top, top);
	return READ_ONCE(stock->n) && !cmpxchg(&slots[top - 1], NULL, p);
}

void kpool_cache_free_nolock(struct kpool_cache *cache, const void *p)
{
	struct page *page = kpool_direct_page(p);

	preempt_disable_notrace();
	if (unlikely(!page || !kpool_page_is_small(page) ||
		     kpool_page_pcp(page) != cache->head.pcp ||
		     page_to_nid(page) != kpool_local_node() || !put(cache, (void *)p, _RET_IP_)) &&
	    !ZERO_OR_NULL_PTR(p))
		free_later(cache->stock, p, _RET_IP_);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(kpool_cache_free_nolock);

/* Fill the empty slots of CPU @id. Returns 0, -EDQUOT at the limit, or -ENOMEM. */
static int refill(struct kpool_stock *stock, int id, gfp_t gfp)
{
	struct kpool_stock_cpu *cpu = per_cpu_ptr(stock->cpus, id);
	struct kpool_cache *cache = stock->cache;
	int node = READ_ONCE(per_cpu(kpool_cpu_node, id));
	unsigned int i, top, left = stock->size;
	struct kpool_request req;
	void *object;

	/*
	 * If the CPU takes objects meanwhile, go back to its hint. Filling on above
	 * it would leave a gap of empty slots for a later call to step over.
	 */
	for (i = 0; i < READ_ONCE(stock->n); i = min(i + 1, top)) {
		if (!READ_ONCE(cpu->slots[i])) {
			if (!left--)
				break;	/* that CPU has asked again, and others have their turn */
			cond_resched();
			req = kpool_request(cache->size, cache->align, gfp, _THIS_IP_);
			req.cache = cache;
			req.unasked = true;
			req.node = node == kpool_local_node() ? NUMA_NO_NODE : node;
			object = kpool_get_object(cache->pool, &req);
			if (!object)
				return req.at_limit ? -EDQUOT : -ENOMEM;
			stock->retry = 0;
			poison(cache, object);
			if (cmpxchg(&cpu->slots[i], NULL, object))
				kpool_cache_free(cache, object);
		}
		top = READ_ONCE(cpu->top);
		if (top == i)
			WRITE_ONCE(cpu->top, ++top);
	}
	return 0;
}

static void stock_job(void *data)
{
	struct kpool_stock *stock = data;
	bool failed = false;
	int id;

	report_faults(stock);
	if (kpool_deferred_bytes(stock->cache->pool))
		kpool_run_deferred();

	/* Reclaim may wait for this queue, so a refill must not wait for reclaim. */
	for_each_possible_cpu(id) {
		atomic_t *asked = &per_cpu_ptr(stock->cpus, id)->asked;

		if (!atomic_read(asked))
			continue;
		atomic_xchg(asked, 0);
		if (refill(stock, id, GFP_NOWAIT | __GFP_NOWARN)) {
			/* Keep that CPU from waking the worker before the next try. */
			atomic_set(asked, KPOOL_LATER | KPOOL_NOW);
			failed = true;
		}
	}
	if (failed) {
		/* A refused request has the other CPUs drain, so the next try may well succeed. */
		stock->retry = clamp_t(unsigned int, 2 * stock->retry, 1, KPOOL_RETRY_MAX);
		queue_delayed_work(kpool_wq, &stock->job.work, stock->retry);
	}
}

/* Book what @stock will be charged. Nothing is allocated, or evicted, for one that cannot fit. */
static bool book(struct kpool_stock *stock)
{
	struct kpool_cache *cache = stock->cache;
	struct kpool *pool = cache->pool;
	u64 machine = (u64)totalram_pages() * PAGE_SIZE, limit = kpool_limit(pool);
	u64 most = limit && limit < machine ? limit : machine;
	u64 bytes = kpool_least_cost(pool, cache, cache->size, cache->align,
				     (u64)stock->size * num_possible_cpus());

	guard(mutex)(&pool->flush_lock);
	if (bytes && pool->stock_bytes + bytes > most) {
		pr_err("%s: cannot create cache %s: with a stock of %u on each of %u CPUs, stocks need %llu bytes, and the %s %llu\n",
		       pool->account.name, cache->name, stock->size, num_possible_cpus(),
		       pool->stock_bytes + bytes, most == limit ? "limit is" : "machine has", most);
		return false;
	}
	stock->bytes = bytes;
	pool->stock_bytes += bytes;
	return true;
}

/*
 * Give @cache @n empty slots on each CPU. Returns 0, -ENOMEM, or -E2BIG after a
 * message. Even a failure needs kpool_stock_delete().
 */
int kpool_stock_create(struct kpool_cache *cache, unsigned int n)
{
	struct kpool_stock *stock = kzalloc(sizeof(*stock), GFP_KERNEL);
	int id;

	if (!stock)
		return -ENOMEM;
	stock->cpus = alloc_percpu(struct kpool_stock_cpu);
	if (!stock->cpus) {
		kfree(stock);
		return -ENOMEM;
	}
	stock->n = n;
	stock->size = n;
	stock->low = cache->pool->debug ? n : n / 2 + 1;
	stock->cache = cache;
	kpool_job_init(&stock->job, kpool_wq, stock_job, stock);
	stock->job.delay = KPOOL_REFILL_DELAY;
	cache->stock = stock;

	for_each_possible_cpu(id) {
		struct kpool_stock_cpu *cpu = per_cpu_ptr(stock->cpus, id);

		cpu->slots = kvzalloc_node(L1_CACHE_ALIGN(n * sizeof(void *)), GFP_KERNEL,
					   per_cpu(kpool_cpu_node, id));
		if (!cpu->slots)
			return -ENOMEM;
	}
	return book(stock) ? 0 : -E2BIG;
}

/* Fill a new stock. The result is as refill()'s. */
int kpool_stock_fill(struct kpool_cache *cache)
{
	int id, err = 0;

	for_each_possible_cpu(id)
		err = err ?: refill(cache->stock, id, GFP_KERNEL | __GFP_RETRY_MAYFAIL);
	return err;
}

/* @cache is being destroyed. Its live objects can still be freed, by way of a deferred call. */
void kpool_stock_stop(struct kpool_cache *cache)
{
	struct kpool_stock *stock = cache->stock;
	unsigned int i;
	int id;

	WRITE_ONCE(stock->n, 0);
	if (stock->size) {
		scoped_guard(mutex, &cache->pool->flush_lock)
			cache->pool->stock_bytes -= stock->bytes;
		synchronize_rcu();	/* for the frees that saw room */
	}
	kpool_job_stop(&stock->job);
	report_faults(stock);

	for_each_possible_cpu(id) {
		void **slots = per_cpu_ptr(stock->cpus, id)->slots;

		for (i = 0; i < stock->size; i++) {
			kpool_cache_free(cache, xchg(&slots[i], NULL));
			cond_resched();
		}
	}
}

/* Its job has been stopped or has never been asked for, and a grace period has passed. */
void kpool_stock_delete(struct kpool_cache *cache)
{
	struct kpool_stock *stock = cache->stock;
	int id;

	if (!stock)
		return;
	for_each_possible_cpu(id)
		kvfree(per_cpu_ptr(stock->cpus, id)->slots);
	free_percpu(stock->cpus);
	kfree(stock);
}
