// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache's per-CPU lists, where one is empty, full or locked.
 *
 * A list's cap follows its use. Each refill raises it by what was taken, while
 * the CPU has budget, so that what a burst allocated fits when it comes back.
 * An overflow sends one load to the bins, and raises the cap only as far as a
 * load, so a CPU that only frees keeps little. A drain sets it back to 0. A list
 * of objects may pass the budget by two batches, but a list of raw blocks may not.
 *
 * A locked list has preemption off, and there PREEMPT_RT forbids taking a bin's
 * spinlock. So objects are detached with the list locked, and moved to the bins
 * afterwards, perhaps by then on another CPU.
 */
#include <linux/cpu.h>

#include "cache/cache.h"
#include "cache/idle.h"
#include "cache/pcp.h"
#include "check/hooks.h"

#define KPOOL_BATCH		20
#define KPOOL_BATCH_BYTES	SZ_32K
#define KPOOL_CAP_MAX		2048
/* The most that one refill or overflow moves. */
#define KPOOL_LOAD		192
#define KPOOL_LOAD_BYTES	SZ_128K

/* Objects that were taken off a CPU's lists, and that the caller must return to the bins. */
struct kpool_detached {
	struct kpool_cache *cache;
	void *head, *remote;
	unsigned int count, nr_remote;
	bool all;		/* the lists have been closed */
};

atomic_long_t kpool_pcp_total __cacheline_aligned_in_smp;

/* The zeroed lists at @pcp start empty and with no room, so a pop and a push both fail. */
void kpool_pcp_init(struct __kpool_pcp __percpu *pcp)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(pcp, cpu)->head = __kpool_mem.end;
}

/* How many objects any CPU's lists hold. */
unsigned int kpool_pcp_count(const struct __kpool_pcp *pcp)
{
	/* That CPU may have changed one of the two, and not yet the other. */
	int local = data_race(READ_ONCE(pcp->cap) - READ_ONCE(pcp->room));

	return max(local, 0) + READ_ONCE(pcp->nr_remote);
}

/* The bytes that one CPU's lists may hold. All CPUs together get at most an eighth of a limit. */
static size_t budget(const struct kpool *pool)
{
	size_t limit = kpool_limit(pool);

	if (!limit)
		return KPOOL_PCP_BUDGET;
	return min_t(size_t, KPOOL_PCP_BUDGET, limit / 8 / num_online_cpus());
}

/* The fewest objects that a refill aims for. */
unsigned int kpool_pcp_batch(const struct kpool_cache *cache)
{
	unsigned int bytes = min_t(size_t, KPOOL_BATCH_BYTES, budget(cache->pool) / 4);

	return clamp_t(unsigned int, bytes / cache->stride, 1, KPOOL_BATCH);
}

/* The most objects that a refill or an overflow moves. */
static unsigned int load(const struct kpool_cache *cache)
{
	return clamp_t(unsigned int, KPOOL_LOAD_BYTES / cache->stride, 2, KPOOL_LOAD);
}

/* However many pools there are, their lists share one total. One pool alone never meets it. */
long kpool_pcp_total_left(void)
{
	long total = max_t(size_t, KPOOL_IDLE_MAX, 2UL * KPOOL_PCP_BUDGET * num_online_cpus());

	return total - atomic_long_read(&kpool_pcp_total);
}

/* With one of this CPU's lists locked: how many of @n more entries of @bytes it has budget for. */
static unsigned int afford(struct kpool *pool, unsigned int n, unsigned int bytes)
{
	long left = (long)budget(pool) - atomic_read(&this_cpu_ptr(pool->cpus)->pcp_budget_used);

	left = min(left, kpool_pcp_total_left());
	if (left >= (long)(n * bytes))
		return n;
	this_cpu_add(pool->cpus->starved, n * bytes);
	return max(left, 0L) / bytes;
}

/* @pcp is @cpu's list of @cache, and @cap is at least its length. */
static void set_cap(struct kpool_cache *cache, struct kpool_cpu *cpu, struct __kpool_pcp *pcp,
		    unsigned int cap)
{
	int change = cap - pcp->cap;

	if (!change)
		return;
	atomic_add(change * (int)cache->stride, &cpu->pcp_budget_used);
	atomic_long_add(change * (int)cache->stride, &kpool_pcp_total);
	WRITE_ONCE(pcp->room, pcp->room + change);
	WRITE_ONCE(pcp->cap, cap);
	if (change == cap)
		kpool_cache_activate(cache);
}

static void detach_local(struct __kpool_pcp *pcp, struct kpool_detached *detached)
{
	detached->head = pcp->head;
	detached->count = pcp->cap - pcp->room;
	pcp->head = __kpool_mem.end;
	WRITE_ONCE(pcp->room, pcp->cap);
}

static void detach_remote(struct kpool_cpu *cpu, struct __kpool_pcp *pcp,
			  struct kpool_detached *detached)
{
	detached->remote = pcp->remote;
	detached->nr_remote = pcp->nr_remote;
	if (pcp->nr_remote)
		atomic_dec(&cpu->pcp_budget_used);
	pcp->remote = NULL;
	WRITE_ONCE(pcp->nr_remote, 0);
}

static void put_detached(const struct kpool_detached *detached)
{
	struct kpool_cache *cache = detached->cache;
	typeof(kpool_bins_put) *put = cache->raw ? kpool_idle_bins_put : kpool_bins_put;

	if (detached->count)
		put(cache, detached->head, detached->count);
	if (detached->nr_remote)
		put(cache, detached->remote, detached->nr_remote);
}

/* Set how many objects @chain is to get, to refill this CPU's list. */
void kpool_pcp_plan(struct kpool_cache *cache, struct kpool_chain *chain)
{
	chain->min = kpool_pcp_batch(cache);
	chain->max = max(min(this_cpu_read(cache->head.pcp->cap) / 2U, load(cache)), chain->min);
}

/* Make @chain this CPU's list, if that is empty or corrupt, and raise the cap by what was taken. */
static bool install(struct kpool_cache *cache, const struct kpool_chain *chain)
{
	unsigned int cap, taken = chain->count + 1;	/* with the one for the caller */
	struct kpool_detached abandoned = {};
	struct __kpool_pcp *pcp;
	struct kpool_cpu *cpu;
	void *next;
	bool empty;

	if (!__kpool_pcp_trylock(cache->head.pcp))
		return false;
	cpu = this_cpu_ptr(cache->pool->cpus);
	pcp = this_cpu_ptr(cache->head.pcp);

	if (unlikely(pcp->head != __kpool_mem.end) && !__kpool_link_read(pcp->head, &next))
		detach_local(pcp, &abandoned);
	/* Someone may have filled the list since, or this task may have moved to another CPU. */
	empty = pcp->room == pcp->cap;
	if (empty) {
		cap = min_t(unsigned int, taken, KPOOL_CAP_MAX - pcp->cap);
		cap = pcp->cap + afford(cache->pool, cap, cache->stride);
		set_cap(cache, cpu, pcp, max(cap, cache->raw ? chain->count : taken + chain->min));
		if (chain->count) {
			__kpool_link_write(chain->tail, __kpool_mem.end);
			pcp->head = chain->head;
			WRITE_ONCE(pcp->room, pcp->room - chain->count);
		}
	}
	__kpool_pcp_unlock(cache->head.pcp);
	if (abandoned.head)
		kpool_report_corrupt(cache, abandoned.head);
	return empty;
}

/* Put all of @chain but its first entry on this CPU's list, and return that one, or NULL. */
void *kpool_pcp_install(struct kpool_cache *cache, struct kpool_chain *chain)
{
	void *entry = chain->head;

	if (!chain->count)
		return NULL;
	if (--chain->count && !__kpool_link_read(entry, &chain->head)) {
		kpool_report_corrupt(cache, entry);
		return NULL;
	}
	if (!install(cache, chain))
		put_detached(&(struct kpool_detached){ cache, chain->head, .count = chain->count });
	kpool_start_timer(cache->pool, KPOOL_LATER);
	return entry;
}

/* Detach the first @count entries of a longer list; or all of it, if a link is corrupt. */
static void detach_some(struct __kpool_pcp *pcp, unsigned int count,
			struct kpool_detached *detached)
{
	void *next = pcp->head;
	unsigned int i;

	for (i = count; i; i--) {
		if (unlikely(!__kpool_link_read(next, &next))) {
			detach_local(pcp, detached);
			return;
		}
	}
	detached->head = pcp->head;
	detached->count = count;
	pcp->head = next;
	WRITE_ONCE(pcp->room, pcp->room + count);
}

/* Make room on @pcp, which is @cpu's list of @cache, and is full. */
static void overflow(struct kpool_cache *cache, struct kpool_cpu *cpu, struct __kpool_pcp *pcp,
		     struct kpool_detached *detached)
{
	unsigned int cap = pcp->cap, most = load(cache), least = 2 * kpool_pcp_batch(cache);

	if (cap > most) {
		detach_some(pcp, most, detached);
		return;
	}
	detach_local(pcp, detached);
	cap += afford(cache->pool, max(min(2 * cap, most), least) - cap, cache->stride);
	set_cap(cache, cpu, pcp, cache->raw ? cap : max(cap, least));
}

/* With this CPU's list locked: add @entry, of @bin, if the list can have room for it. */
static bool add_locked(struct kpool_bin *bin, void *entry, struct kpool_detached *detached)
{
	struct kpool_cache *cache = bin->cache;
	struct kpool_cpu *cpu = this_cpu_ptr(cache->pool->cpus);
	struct __kpool_pcp *pcp = this_cpu_ptr(cache->head.pcp);

	/* On the main list, another node's object would make some later allocation remote. */
	if (bin->node != kpool_local_node()) {
		__kpool_link_write(entry, pcp->remote);
		pcp->remote = entry;
		WRITE_ONCE(pcp->nr_remote, pcp->nr_remote + 1);
		if (pcp->nr_remote == 1) {
			atomic_inc(&cpu->pcp_budget_used);
			kpool_cache_activate(cache);
		}
		if (pcp->nr_remote >= 2 * kpool_pcp_batch(cache))
			detach_remote(cpu, pcp, detached);
		return true;
	}

	if (!pcp->room)
		overflow(cache, cpu, pcp, detached);
	if (!pcp->room)
		return false;
	__kpool_link_write(entry, pcp->head);
	pcp->head = entry;
	WRITE_ONCE(pcp->room, pcp->room - 1);
	return true;
}

/* Free an object of @bin, where the fast path has not. */
void kpool_pcp_free(struct kpool_bin *bin, void *object)
{
	struct kpool_cache *cache = bin->cache;
	struct __kpool_pcp __percpu *pcp = cache->head.pcp;
	struct kpool_detached detached = { .cache = cache };
	void *entry = object + cache->head.entry_offset;
	bool twice = false, listed = false;

	if (cache->wipe_on_free) {
		/* Not the first word: it gets the link, and in a double free has one already. */
		kpool_unpoison(object, cache->stride);
		if (cache->stride > sizeof(long))
			memset(object + sizeof(long), 0, cache->stride - sizeof(long));
	}
	kpool_object_freed(cache, object);

	/* kpool_free() has not tried this if the cache wipes, constructs or is type-safe. */
	if (bin->node == kpool_local_node() && __kpool_pcp_push(pcp, entry))
		return;

	/* Once the object is on a list, it no longer keeps a destroyed cache or pool alive. */
	rcu_read_lock();
	if (__kpool_pcp_trylock(pcp)) {
		twice = entry == raw_cpu_read(pcp->head) || entry == raw_cpu_read(pcp->remote);
		listed = twice || add_locked(bin, entry, &detached);
		__kpool_pcp_unlock(pcp);
	}
	if (!listed) {
		detached.head = entry;
		detached.count = 1;
	}

	if (twice)
		kpool_misuse(cache->pool, "double free of %u-byte object %p",
			     cache->size ?: cache->stride, object);
	put_detached(&detached);
	kpool_start_timer(cache->pool, KPOOL_LATER);
	rcu_read_unlock();
}

static void detach_all(struct kpool_detached *detached, unsigned int id)
{
	struct kpool_cpu *cpu = per_cpu_ptr(detached->cache->pool->cpus, id);
	struct __kpool_pcp *pcp = per_cpu_ptr(detached->cache->head.pcp, id);

	detach_local(pcp, detached);
	detach_remote(cpu, pcp, detached);
	set_cap(detached->cache, cpu, pcp, 0);
	detached->all = true;
}

static void detach_here(void *data)
{
	struct kpool_detached *detached = data;

	if (__kpool_pcp_trylock(detached->cache->head.pcp)) {
		detach_all(detached, smp_processor_id());
		__kpool_pcp_unlock(detached->cache->head.pcp);
	}
}

/* Send this CPU's objects to the bins, unless the caller has interrupted a use of the list. */
void kpool_pcp_drain(struct kpool_cache *cache)
{
	struct kpool_detached detached = { .cache = cache };

	if (kpool_pcp_is_open(raw_cpu_ptr(cache->head.pcp)))
		detach_here(&detached);
	put_detached(&detached);
}

/*
 * Send the objects of any @cpu to the bins, in process context. An online CPU is
 * interrupted to detach its lists, so it need not schedule. An offline one's can be
 * reached only while no CPU is coming or going; this returns false if one is. It does
 * not wait for that, since whoever plugs the CPU may be waiting for this reclaim.
 */
bool kpool_pcp_drain_cpu(struct kpool_cache *cache, unsigned int cpu)
{
	static DEFINE_SPINLOCK(offline_lock);	/* for the lists of offline CPUs */
	struct kpool_detached detached = { .cache = cache };

	while (!detached.all && kpool_pcp_is_open(per_cpu_ptr(cache->head.pcp, cpu))) {
		if (!smp_call_function_single(cpu, detach_here, &detached, true))
			continue;
		if (!cpus_read_trylock())
			return false;
		spin_lock(&offline_lock);
		if (!cpu_online(cpu))
			detach_all(&detached, cpu);
		spin_unlock(&offline_lock);
		cpus_read_unlock();
	}
	put_detached(&detached);
	return true;
}
