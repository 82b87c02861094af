/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the workloads share. Each is one inline loop, compiled once for each
 * peer, so that no peer pays for an indirect call or for another's loop.
 */
#ifndef BENCH_H
#define BENCH_H

#include <kpool.h>
#include <linux/genalloc.h>
#include <linux/mempool.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#define BENCH_SIZE	56	/* of the objects in fixed-size workloads */
#define BENCH_LIVE	1000	/* objects held at once, in most workloads */
#define BENCH_MAX_LIVE	50000	/* and in any */
#define BENCH_MAX_BYTES	SZ_32M	/* held at once, where a workload has many sizes */
#define BENCH_PARCEL	250	/* objects in one turn, where CPUs take turns */
#define BENCH_DRAWS	16384	/* random draws, made before any timing */

enum bench_peer {
	KPOOL,			/* the size is a constant, if the workload's is */
	KPOOL_VAR,		/* the compiler cannot see the size */
	KPOOL_SIZED,
	KPOOL_SIZED_VAR,
	KPOOL_CACHE,
	KMALLOC,
	KMALLOC_VAR,
	KMEM_CACHE,
	MEMPOOL,
	GEN_POOL,
	PAGES,
	PAGE_FRAG,
	ARENA,
	ARENA_SHARED,
	KPOOL_NOLOCK,
	KMALLOC_NOLOCK,
	OBJPOOL,
};

struct bench_draw {
	u16 slot;		/* below BENCH_LIVE */
	u16 small;		/* 8 to 256 */
	u16 wide;		/* 8 to 4096 */
	u16 tiny;		/* 8 to 71 */
};

struct bench {
	struct kpool *pool;
	struct kpool_cache *typed, *typed_ctor;
	struct kmem_cache *cache, *cache_ctor;
	mempool_t *mempool;
	struct gen_pool *gen_pool;	/* NULL if the kernel has none */
	unsigned int ops;		/* about how many operations make a round */
	bool failed;			/* an allocation did, so the figures are void */
	size_t size;			/* of the objects, where one loop serves many workloads */
	unsigned int live;		/* and their number */
	u64 started, elapsed;
	void *objects[BENCH_MAX_LIVE];
	u16 sizes[BENCH_LIVE];
	struct bench_draw draws[BENCH_DRAWS];
};

/* @run times one round, and returns how many operations that was, or 0 if it cannot run here. */
struct bench_case {
	const char *workload, *peer;
	unsigned long (*run)(struct bench *b);
};

extern const struct bench_case bench_pool_cases[], bench_arena_cases[], bench_replay_cases[],
			       bench_traffic_cases[], bench_typed_cases[], bench_shift_cases[],
			       bench_evict_cases[], bench_grow_cases[], bench_nolock_cases[],
			       bench_rcu_cases[], bench_life_cases[];
extern struct task_struct *bench_counted;	/* whose locks count; it sets this itself */

unsigned long pair_SERVED(struct bench *b);
unsigned long pair_SERVED_VAR(struct bench *b);

bool bench_wanted(const char *workload);
void bench_time(struct bench *b, const struct bench_case *cases);
void bench_time_in_pool_with(struct bench *b, const struct bench_case *cases, unsigned int flags);
struct kpool *bench_create_pool(struct bench *b, const struct kpool_options *options);
void bench_grid(struct bench *b);
void bench_conditions(struct bench *b);
void bench_account(struct bench *b, const char *cgroup);
void bench_cores(struct bench *b);
void bench_longest_free(struct bench *b);
void bench_idle(struct bench *b);
int bench_typed_create(struct bench *b);
void bench_typed_destroy(struct bench *b);
int bench_replay_load(const char *path);
void bench_replay_unload(void);
int bench_replay_memory(struct bench *b);
int bench_locks(struct bench *b);
void bench_reset_locks(void);
void bench_report_locks(const char *workload, const char *peer, unsigned long ops,
			const char *unit);
void bench_traffic_locks(struct bench *b, enum bench_peer peer, const char *name);
void bench_fill_locks(struct bench *b, enum bench_peer peer, const char *name);
int bench_density(struct bench *b);
void bench_report(const char *workload, const char *peer, u64 total, u64 per, const char *unit);

static inline void bench_time_in_new_pool(struct bench *b, const struct bench_case *cases)
{
	bench_time_in_pool_with(b, cases, 0);
}

static inline void bench_start(struct bench *b)
{
	b->started = ktime_get_ns();
}

static inline void bench_stop(struct bench *b)
{
	b->elapsed += ktime_get_ns() - b->started;
}

static inline void bench_count_locks(bool on)
{
	WRITE_ONCE(bench_counted, on ? current : NULL);
}

/* Every object is checked and written to, as a real caller's would be. */
static __always_inline void *bench_touch(struct bench *b, void *p)
{
	if (likely(p))
		WRITE_ONCE(*(u8 *)p, 1);
	else
		WRITE_ONCE(b->failed, true);
	return p;
}

/* @pool is @b's, from a register. */
static __always_inline void *bench_alloc(struct bench *b, struct kpool *pool, enum bench_peer peer,
					 size_t size, gfp_t gfp)
{
	if (peer == KPOOL_VAR || peer == KPOOL_SIZED_VAR || peer == KMALLOC_VAR)
		OPTIMIZER_HIDE_VAR(size);

	if (peer == KMALLOC || peer == KMALLOC_VAR)
		return bench_touch(b, kmalloc(size, gfp));
	if (peer == KMEM_CACHE)
		return bench_touch(b, kmem_cache_alloc(b->cache, gfp));
	if (peer == MEMPOOL)
		return bench_touch(b, mempool_alloc(b->mempool, gfp));
	if (peer == GEN_POOL && IS_ENABLED(CONFIG_GENERIC_ALLOCATOR))
		return bench_touch(b, (void *)gen_pool_alloc(b->gen_pool, size));
	if (peer == PAGES)
		return bench_touch(b, (void *)__get_free_pages(gfp | __GFP_COMP, get_order(size)));
	return bench_touch(b, kpool_alloc(pool, size, gfp));
}

static __always_inline void bench_free(struct bench *b, struct kpool *pool, enum bench_peer peer,
				       void *p, size_t size)
{
	if (peer == KPOOL_SIZED_VAR)
		OPTIMIZER_HIDE_VAR(size);

	if (peer == KMALLOC || peer == KMALLOC_VAR)
		kfree(p);
	else if (peer == KMEM_CACHE && p)
		kmem_cache_free(b->cache, p);
	else if (peer == MEMPOOL)
		mempool_free(p, b->mempool);
	else if (peer == GEN_POOL && IS_ENABLED(CONFIG_GENERIC_ALLOCATOR) && p)
		gen_pool_free(b->gen_pool, (unsigned long)p, size);
	else if (peer == PAGES)
		free_pages((unsigned long)p, get_order(size));
	else if (peer == KPOOL_SIZED || peer == KPOOL_SIZED_VAR)
		kpool_free_sized(pool, p, size);
	else if (peer == KPOOL || peer == KPOOL_VAR)
		kpool_free(p);
}

/* Time @ops allocations, each freed at once. */
static __always_inline unsigned long bench_pairs(struct bench *b, enum bench_peer peer, size_t size,
						 gfp_t gfp, unsigned int ops)
{
	struct kpool *pool = b->pool;
	unsigned int i;

	bench_start(b);
	for (i = ops; i; i--)
		bench_free(b, pool, peer, bench_alloc(b, pool, peer, size, gfp), size);
	bench_stop(b);
	return ops;
}

/* Allocate @live objects of a size that the compiler cannot see, then free them all. */
static __always_inline void bench_pass(struct bench *b, struct kpool *pool, enum bench_peer peer,
				       size_t size, unsigned int live)
{
	void **slot, **end = b->objects + live;

	OPTIMIZER_HIDE_VAR(size);
	for (slot = b->objects; slot != end; slot++)
		*slot = bench_alloc(b, pool, peer, size, GFP_KERNEL);
	for (slot = b->objects; slot != end; slot++)
		bench_free(b, pool, peer, *slot, size);
}

/*
 * Define loop_PEER(), which is loop() for that peer.
 * checkpatch-ignore: MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE, since the arguments are names.
 */
#define BENCH_INSTANCE(loop, peer)						\
	static noinline unsigned long loop##_##peer(struct bench *b)		\
	{									\
		return peer == GEN_POOL && !b->gen_pool ? 0 : loop(b, peer);	\
	}

#define BENCH_CASE(loop, peer) { #loop, #peer, loop##_##peer }

#endif /* BENCH_H */
