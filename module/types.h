/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pool, and what it is made of.
 *
 * Lock order: the list of pools, cpus_read_lock(), &kpool.drain_lock, then any
 * one spinlock. No spinlock is held across a call to the kernel's allocators,
 * or taken inside a per-CPU section, where PREEMPT_RT would forbid it.
 */
#ifndef KPOOL_TYPES_H
#define KPOOL_TYPES_H

#include <kpool.h>
#include <linux/atomic.h>
#include <linux/hashtable.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/ratelimit.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/srcu.h>
#include <linux/workqueue.h>

#define KPOOL_DEFAULT_MAX_SMALL	SZ_4K
#define KPOOL_MAX_SMALL		SZ_128K

/* A name, "#", a number and the terminator. */
#define KPOOL_NAME_SIZE		(KPOOL_NAME_MAX + 12)

/* What one CPU may cache in its lists, and what it adds to the pool's allowance of idle blocks. */
#define KPOOL_CPU_BUDGET	SZ_512K
/* What an emptied pool may keep for each CPU. */
#define KPOOL_CPU_KEEP		SZ_2M

/* Counts that the CPUs add up. One CPU's may be negative. */
enum kpool_counter {
	KPOOL_LARGE_OBJECTS,
	KPOOL_LARGE_BYTES,
	KPOOL_ARENA_BLOCKS,
	KPOOL_ARENA_BYTES,
	KPOOL_IDLE_BLOCKS,	/* the nodes' spare blocks, and quarantined objects */
	KPOOL_NR_COUNTERS
};

struct kpool_cpu {
	long counters[KPOOL_NR_COUNTERS];
	atomic_t claimed;	/* bytes that the caches' caps add up to; 0 if they are empty */
	struct work_struct drain;
	struct kpool *pool;
	struct __kpool_cache spares;	/* empty one-page arena blocks; see spare.c */
	struct __kpool_cache caches[];
};

/* The blocks of one class on one node. */
struct kpool_bin {
	spinlock_t lock;		/* for the lists and counts, and the blocks on them */
	struct list_head partial;	/* blocks with both free and taken objects */
	struct list_head full;
	struct list_head empty;
	unsigned long blocks;		/* on all three lists */
	unsigned long nr_empty;
	unsigned long free;		/* objects in them */
	struct kpool *pool;		/* this and the rest are constant */
	unsigned int class;
	int node;
};

struct kpool_node {
	spinlock_t lock;		/* for the two lists */
	struct list_head spare_pages;	/* empty arena blocks of one page */
	struct list_head spare_runs;	/* and of several */
	struct kpool_bin bins[];
};

/* What only a debug pool has. */
struct kpool_debug {
	atomic_long_t fail_nth;		/* allocations until one fails; 0 if none will */
	spinlock_t lock;		/* for the quarantine, and for adding a site */
	struct list_head quarantine;	/* freed objects, oldest first */
	size_t quarantined;		/* their bytes */
	DECLARE_HASHTABLE(sites, 8);	/* only ever added to, so read without a lock */
};

struct kpool {
	/* What the fast paths read. */
	struct __kpool_inline lists;	/* first, where consumers look */
	size_t max_small;		/* largest level-two request; 0 if there is no level two */
	size_t sized_max;		/* largest size that proves an object to be level two's */
	struct __kpool_cache __percpu *caches;

	/* Constant after create. */
	unsigned int nr_classes;
	struct kpool_cpu __percpu *cpus;
	struct kpool_node **nodes;
	struct kpool_debug *debug;	/* NULL in an ordinary pool */
	char name[KPOOL_NAME_SIZE];

	/* Written seldom. */
	size_t limit;			/* @limit_lock; read without it */
	size_t idle_max;		/* cap on @idle; 0 once destroyed */
	struct kpool_oom_handler __rcu *handler;	/* @handler_srcu */

	atomic_long_t held ____cacheline_aligned_in_smp;
	atomic_long_t peak;
	atomic_long_t pending;		/* of @held, big requests that the kernel may yet refuse */
	atomic_long_t idle;		/* bytes in empty blocks on the nodes' lists */
	atomic_long_t failures;
	atomic_long_t errors;
	struct ratelimit_state misuse_rate;

	struct mutex limit_lock;	/* serialises changes to @limit */
	struct mutex drain_lock;	/* held while objects or blocks are between lists */
	struct srcu_struct handler_srcu;
	struct delayed_work trim;
	struct work_struct relieve;
	struct shrinker *shrinker;
	struct hlist_node hotplug;
	struct dentry *dir;
	struct list_head list;		/* in the registry, or among the retired */
	struct hlist_node by_name;
	struct rcu_work release;
};

/* The pools that have a name. */
struct kpool_registry {
	struct mutex lock;		/* for the list */
	struct list_head pools;
};

/* One call to an allocation function, on its way down the layers. */
struct kpool_request {
	size_t size;
	size_t align;
	gfp_t gfp;		/* for this attempt; see kpool_retry() */
	unsigned long caller;
	bool over_limit;	/* the limit refused the latest attempt */
	gfp_t asked;		/* the caller's own flags */
	unsigned int round;
};

static __always_inline struct kpool_request kpool_request(size_t size, size_t align, gfp_t gfp,
							  unsigned long caller)
{
	return (struct kpool_request){
		.size = size,
		.align = align,
		.gfp = gfp & ~(__GFP_NOFAIL | __GFP_COMP),
		.asked = gfp,
		.caller = caller,
	};
}

/* The alignment that a pool gives an object of @size. */
static inline size_t kpool_align_of(size_t size)
{
	size |= KPOOL_MAX_ALIGN;
	return max_t(size_t, size & -size, 8);
}

#endif /* KPOOL_TYPES_H */
