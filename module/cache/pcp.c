// SPDX-License-Identifier: GPL-2.0-only
/*
 * Level two, where a per-CPU list is empty, full or busy.
 *
 * A list's cap follows its use. Each refill raises it by what was taken, while
 * the CPU has budget, so that what a burst allocated fits when it comes back.
 * Each overflow sends the whole list to the bins and halves it, so a CPU that
 * only frees soon keeps just two batches.
 *
 * A section never takes a lock. Lists are detached inside one, and moved
 * outside it, perhaps by then on another CPU.
 */
#include "cache/pcp.h"

#define KPOOL_CAP_MAX		2048
/* A class whose used blocks come to no more than this is not worth unpinning. */
#define KPOOL_PINNED_BYTES	SZ_64K

/* What a cache held, now the caller's to return to the bins. */
struct kpool_detached {
	void *head, *remote;
	unsigned int count, nr_remote;
};

static unsigned int length(const struct __kpool_cache *cache)
{
	return cache->cap - cache->room;
}

/* @cap is at least the list's length. */
static void set_cap(struct kpool_cpu *cpu, unsigned int class, unsigned int cap)
{
	struct __kpool_cache *cache = &cpu->caches[class];
	int change = cap - cache->cap;

	if (!change)
		return;
	atomic_add(change * (int)kpool_classes[class].size, &cpu->claimed);
	WRITE_ONCE(cache->room, cache->room + change);
	WRITE_ONCE(cache->cap, cap);
}

static void detach_local(struct __kpool_cache *cache, struct kpool_detached *lists)
{
	lists->head = cache->head;
	lists->count = length(cache);
	cache->head = __kpool_map.end;
	WRITE_ONCE(cache->room, cache->cap);
}

static void detach_remote(struct kpool_cpu *cpu, unsigned int class, struct kpool_detached *lists)
{
	struct __kpool_cache *cache = &cpu->caches[class];

	lists->remote = cache->remote;
	lists->nr_remote = cache->nr_remote;
	if (cache->nr_remote)
		atomic_dec(&cpu->claimed);
	cache->remote = __kpool_map.end;
	WRITE_ONCE(cache->nr_remote, 0);
}

static void put_detached(struct kpool *pool, unsigned int class, struct kpool_detached *lists)
{
	if (lists->count)
		kpool_bin_put(pool, class, lists->head, lists->count);
	if (lists->nr_remote)
		kpool_bin_put(pool, class, lists->remote, lists->nr_remote);
}

/* Get between @batch and @want objects into @chain, or as many as can be had. */
static void gather(struct kpool *pool, unsigned int class, struct kpool_request *req,
		   struct kpool_chain *chain, unsigned int batch, unsigned int want)
{
	/* These blocks will serve other callers, so they must not be emergency reserves. */
	gfp_t gfp = (req->gfp & ~(__GFP_ZERO | __GFP_RECLAIMABLE | __GFP_MEMALLOC)) |
		    __GFP_NOMEMALLOC;
	gfp_t easy = gfp & ~(__GFP_DIRECT_RECLAIM | __GFP_HIGH);
	struct kpool_bin *local = kpool_bin(pool, numa_mem_id(), class);
	int node;

	kpool_bin_take(local, chain, want);

	/* A new local block, then other nodes' objects, and only then a block from anywhere. */
	if (nr_node_ids > 1) {
		easy |= __GFP_THISNODE;
		if (!chain->count && !kpool_bin_grow(local, chain, want, req, easy))
			for_each_node(node)
				kpool_bin_take(kpool_bin(pool, node, class), chain, batch);
	}
	if (!chain->count && !kpool_bin_grow(local, chain, want, req, gfp))
		return;

	/* The rest of the batch is not worth any reclaim. */
	while (chain->count < batch && kpool_bin_grow(local, chain, want, req, easy))
		;
}

/* Put @chain on this CPU's list, whose cap grows by the @taken objects of this refill. */
static bool install(struct kpool *pool, unsigned int class, const struct kpool_chain *chain,
		    unsigned int taken, unsigned int batch)
{
	long spare = kpool_cpu_budget(pool);
	struct __kpool_cache *cache;
	struct kpool_cpu *cpu;
	unsigned int cap;
	bool empty;

	if (!__kpool_cache_enter(pool->caches + class))
		return false;
	cpu = this_cpu_ptr(pool->cpus);
	cache = &cpu->caches[class];

	/* Someone may have filled it since, or this task may have moved. */
	empty = !length(cache);
	if (empty) {
		spare = max(spare - atomic_read(&cpu->claimed), 0L) / kpool_classes[class].size;
		cap = min_t(long, cache->cap + min_t(long, taken, spare), KPOOL_CAP_MAX);
		set_cap(cpu, class, max(cap, taken + batch));
		if (chain->count) {
			kpool_link_write(chain->tail, __kpool_map.end);
			cache->head = chain->head;
			WRITE_ONCE(cache->room, cache->room - chain->count);
		}
	}
	__kpool_cache_leave(pool->caches + class);
	return empty;
}

static void *refill(struct kpool *pool, unsigned int class, struct kpool_request *req,
		    unsigned int batch, unsigned int want)
{
	struct kpool_chain chain = {};
	unsigned int taken;
	void *object;

	gather(pool, class, req, &chain, batch, want);
	taken = chain.count;
	if (!taken)
		return NULL;

	object = chain.head;
	if (--chain.count && !kpool_link_read(object, &chain.head)) {
		kpool_bin_corrupt(pool, class, object);
		return NULL;
	}
	if (!install(pool, class, &chain, taken, batch))
		kpool_bin_put(pool, class, chain.head, chain.count);
	return object;
}

void *kpool_clear_long(void *p, size_t size)
{
	return memset(p, 0, kpool_classes[kpool_class_of(size)].size);
}

/* Returns NULL if no block can be had, or a corrupt list was in the way. */
void *kpool_small_alloc(struct kpool *pool, struct kpool_request *req)
{
	unsigned int class = kpool_class_of(req->size), batch = 1, want = 1;
	struct __kpool_cache __percpu *pcp = pool->caches + class;
	void *object, *next, *corrupt = NULL;

	object = __kpool_cache_pop(pcp);
	if (object)
		goto prepare;

	/* If the list is busy, one object is all that this caller can use. */
	if (__kpool_cache_enter(pcp)) {
		struct __kpool_cache *cache = this_cpu_ptr(pcp);

		if (cache->head == __kpool_map.end || !kpool_link_read(cache->head, &next)) {
			if (cache->head != __kpool_map.end)
				corrupt = cache->head;
			cache->head = __kpool_map.end;
			WRITE_ONCE(cache->room, cache->cap);
		}
		want = cache->cap / 4;
		__kpool_cache_leave(pcp);

		batch = kpool_class_batch(pool, class);
		want = clamp_t(unsigned int, want, batch, KPOOL_BIN_STEP);
	}
	if (corrupt)
		kpool_bin_corrupt(pool, class, corrupt);

	object = refill(pool, class, req, batch, want);
	if (!object)
		return NULL;
prepare:
	return kpool_small_prepare(object, req->size, want_init_on_alloc(req->gfp));
}

/*
 * The cap for a full list that is about to go to @bin. After a large class has
 * been freed in random order, each cached object would pin a block of its own.
 * So the cap shrinks with what is still live, and the last free finds it full.
 */
static unsigned int cap_after_overflow(struct kpool_bin *bin, const struct __kpool_cache *cache)
{
	const struct kpool_class *class = &kpool_classes[bin->class];
	unsigned int cap = max(cache->cap / 2U, 2 * kpool_class_batch(bin->pool, bin->class));
	/* A section cannot take the lock, and any cap is safe. */
	unsigned long blocks = data_race(bin->blocks), used = blocks - data_race(bin->nr_empty);
	/* The same goes for this. */
	long live = blocks * class->objects - data_race(bin->free) - length(cache);

	if (used * class->bytes <= KPOOL_PINNED_BYTES)
		return cap;
	return clamp_t(long, live - 1, 0, cap);
}

/* In a section: keep @object on this CPU, and detach what must go to the bins. */
static void keep(struct kpool_bin *bin, void *object, struct kpool_detached *lists)
{
	struct kpool_cpu *cpu = this_cpu_ptr(bin->pool->cpus);
	struct __kpool_cache *cache = &cpu->caches[bin->class];

	/* Another node's object would make some later allocation remote. */
	if (bin->node != numa_mem_id()) {
		if (!cache->nr_remote)
			atomic_inc(&cpu->claimed);
		kpool_link_write(object, cache->remote);
		cache->remote = object;
		WRITE_ONCE(cache->nr_remote, cache->nr_remote + 1);
		if (cache->nr_remote >= 2 * kpool_class_batch(bin->pool, bin->class))
			detach_remote(cpu, bin->class, lists);
		return;
	}

	if (!cache->room) {
		unsigned int cap = cap_after_overflow(bin, cache);

		detach_local(cache, lists);
		set_cap(cpu, bin->class, cap);
		if (!cap) {
			lists->remote = object;
			lists->nr_remote = 1;
			return;
		}
	}
	kpool_link_write(object, cache->head);
	cache->head = object;
	WRITE_ONCE(cache->room, cache->room - 1);
}

/* Free an object whose page is @page, in every case that the fast path leaves. */
void kpool_small_free(struct page *page, void *object)
{
	struct kpool_bin *bin = kpool_page_block(page)->bin;
	struct kpool_detached lists = {};
	struct kpool *pool = bin->pool;
	unsigned int class = bin->class, size = kpool_classes[class].size;
	struct __kpool_cache __percpu *pcp = pool->caches + class;
	bool twice = false;

	if (want_init_on_free()) {
		/* The first word is a link, either now or in a moment. */
		kpool_unpoison(object, size);
		if (size > sizeof(long))
			memset(object + sizeof(long), 0, size - sizeof(long));
	}
	kpool_small_poison(page, object);

	/* Under init_on_free, every free comes this way. */
	if (bin->node == numa_mem_id() && __kpool_cache_push(pcp, object))
		return;

	/* Once the object is on a list, it no longer keeps a destroyed pool alive. */
	rcu_read_lock();
	if (__kpool_cache_enter(pcp)) {
		twice = object == raw_cpu_read(pcp->head) || object == raw_cpu_read(pcp->remote);
		if (!twice)
			keep(bin, object, &lists);
		__kpool_cache_leave(pcp);
	} else {
		lists.head = object;
		lists.count = 1;
	}

	if (twice)
		kpool_misuse(pool, "double free of %u-byte object %p", size, object);
	put_detached(pool, class, &lists);
	rcu_read_unlock();
}

static void detach_all(struct kpool_cpu *cpu, unsigned int class, struct kpool_detached *lists)
{
	detach_local(&cpu->caches[class], lists);
	detach_remote(cpu, class, lists);
	set_cap(cpu, class, 0);
}

/* Send this CPU's lists to the bins, but for any that the caller has interrupted. */
void kpool_small_drain(struct kpool *pool)
{
	struct kpool_detached lists;
	unsigned int class;

	for (class = 0; class < pool->nr_classes; class++) {
		struct __kpool_cache __percpu *pcp = pool->caches + class;

		if (!(this_cpu_read(pcp->cap) || this_cpu_read(pcp->nr_remote)) ||
		    !__kpool_cache_enter(pcp))
			continue;
		detach_all(this_cpu_ptr(pool->cpus), class, &lists);
		__kpool_cache_leave(pcp);
		put_detached(pool, class, &lists);
	}
}

/* The same for a CPU that is offline, and that the caller keeps so. */
void kpool_small_drain_dead(struct kpool *pool, unsigned int cpu)
{
	struct kpool_detached lists;
	unsigned int class;

	for (class = 0; class < pool->nr_classes; class++) {
		detach_all(per_cpu_ptr(pool->cpus, cpu), class, &lists);
		put_detached(pool, class, &lists);
	}
}
