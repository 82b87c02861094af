/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pool is an account and a set of caches. A cache has a free list for each CPU,
 * and a bin of blocks for each node. docs/design.md has a picture and a glossary.
 *
 * Lock order:
 *   1. the list of accounts' lock, or the list of pools'
 *   2. &kpool_account.limit_lock
 *   3. &kpool.flush_lock, or the lock of block/defer.c's calls
 *   4. the lock of what is ripe on one CPU
 *   5. any other spinlock, or the lock of one per-CPU list
 *   6. &kpool.active_lock
 *
 * Reclaim takes the last four, so no allocation may reclaim under them. Only the
 * first two may be held while waiting for an RCU grace period or for a job.
 */
#ifndef KPOOL_TYPES_H
#define KPOOL_TYPES_H

#include <kpool.h>
#include <linux/llist.h>
#include <linux/ratelimit.h>
#include <linux/rculist.h>
#include <linux/sizes.h>
#include <linux/srcu.h>

#include "compat.h"

#define KPOOL_DEFAULT_MAX_SMALL	SZ_4K
#define KPOOL_MAX_SMALL		SZ_128K
#define KPOOL_NR_CLASSES	68
#define KPOOL_MAX_STOCK		SZ_64K

/* A name, "#", a number and the terminator. */
#define KPOOL_NAME_SIZE		(KPOOL_NAME_MAX + 12)

/* What one CPU may keep on its lists. */
#define KPOOL_PCP_BUDGET	SZ_512K

/* Idle raw blocks have a cache for each size up to this many pages, and as many more by order. */
#define KPOOL_IDLE_SIZES	8
#define KPOOL_IDLE_CACHES	(2 * KPOOL_IDLE_SIZES)

/* A debugfs file that takes a number. Constant. */
struct kpool_knob {
	const char *owner, *wants;	/* for the message that refuses a text */
	int (*set)(struct kpool_knob *knob, char *text);
	unsigned long (*get)(struct kpool_knob *knob);	/* NULL if it cannot be read */
};

/* What a pool, a watched module and the served modules each have; see core/account.h. */
struct kpool_account {
	const struct kpool_account_ops *ops;	/* constant, as are the next four */
	char name[KPOOL_NAME_SIZE];
	struct dentry *dir;
	struct kpool_knob shrink_knob, limit_knob;
	struct list_head list;		/* in the summary; see core/account.c */
	struct mutex limit_lock;
	size_t limit;			/* @limit_lock; read without it */

	atomic_long_t held ____cacheline_aligned_in_smp;	/* bytes charged */
	atomic_long_t peak;
	atomic_long_t big_asked, big_answered;	/* see kpool_account_update_peak() */
	atomic_long_t failures, errors;
	struct ratelimit_state misuse_rate;
};

/* A call that is to be made later; see block/defer.c. */
struct kpool_deferred {
	struct llist_node node;
	void (*run)(struct kpool_deferred *deferred);
};

/* Work that any context can ask for. */
struct kpool_job {
	atomic_t state;		/* what has been asked; see core/work.c */
	struct llist_node node;	/* while it waits to be handed to @wq */
	struct delayed_work work;

	/* Constant. */
	struct workqueue_struct *wq;
	unsigned int delay;	/* the jiffies that KPOOL_LATER stands for */
	void (*run)(void *data);
	void *data;
};

/*
 * Pages that a cache has cut into objects. This lies outside them, where no
 * overrun reaches. Its bin's lock guards what is not constant.
 */
struct kpool_block {
	union {
		struct {
			struct list_head list;	/* in its bin */
			void *head, *tail;	/* its free list; the tail's link is unset */
		};
		/* Once a type-safe cache has given it up. The cache may be gone before it is. */
		struct {
			struct kpool_deferred deferred;
			struct kpool *pool;
		};
	};
	unsigned int nr_free;
	unsigned int nr_objects;	/* constant, as is all below */
	unsigned int bytes;
	struct kpool_bin *bin;
	void *base;
};

/* The blocks of one cache on one node. For a cache of raw blocks, see cache/idle.c. */
struct kpool_bin {
	spinlock_t lock;		/* for the lists and counts, and the blocks on them */
	struct list_head partial;	/* blocks with both free and allocated objects */
	struct list_head full;
	struct list_head empty;
	unsigned long nr_blocks;	/* on all three lists */
	unsigned long nr_objects;	/* that those have room for; bytes, in a raw cache */
	unsigned long nr_free;		/* objects on the blocks' free lists */
	struct kpool_cache *cache;	/* constant, as is @node */
	int node;
} ____cacheline_aligned_in_smp;

/* Objects of one size: a class, a user's typed cache, or idle blocks. Constant, unless noted. */
struct kpool_cache {
	struct __kpool_cache_head head;		/* the per-CPU lists */
	const struct kpool_node_kinds *page_kinds;	/* see block/page.h */
	struct kpool *pool;
	unsigned int stride;			/* from one object to the next */
	unsigned int block_bytes;		/* of the smallest block */
	unsigned int wide_bytes;		/* of a block for a cache that has grown; or 0 */
	unsigned int alone_bytes;		/* charged for an object with a block of its own */
	bool wipe_on_free;
	bool raw;				/* its objects are idle raw blocks */

	/* All zero unless it is a typed cache. */
	bool typesafe;
	bool destroyed;				/* set under &kpool.flush_lock */
	unsigned int size;
	unsigned int rounded;			/* @size, rounded up to 8 */
	unsigned int align;
	gfp_t slow_gfp;				/* flags that need the slow path */
	void (*ctor)(void *object);		/* cleared when it is destroyed */
	char *name;				/* so this tells a typed cache from the others */
	struct kpool_stock *stock;		/* see pool/stock.c */
	atomic_long_t nr_large;			/* live objects with a block of their own */

	size_t inactive_bytes;			/* live, when it last ceased to be active */
	struct list_head leaked;		/* in &kpool.leaked_caches */
	struct kpool_deferred deferred;		/* once it has left its pool */

	struct list_head list;			/* in &kpool.caches */
	struct hlist_node active_node;		/* in &kpool.active_caches, if @active */
	bool active;				/* &kpool.active_lock; read without it */
	struct kpool_bin bins[];		/* by node; each has its lock */
};

/* Counts that the CPUs add up. One CPU's may be negative. */
enum kpool_counter {
	KPOOL_RAW_BLOCKS,	/* large objects, arenas' blocks, and idle raw blocks */
	KPOOL_RAW_BYTES,	/* a large object's capacity, and what any other is charged */
	KPOOL_OTHER_BLOCKS,	/* caches' blocks, and raw ones that are freed but wait */
	KPOOL_ARENA_BLOCKS,
	KPOOL_ARENA_BYTES,
	KPOOL_DEFERRED,		/* bytes ever deferred; see kpool_deferred_bytes() */
	KPOOL_DEFERRED_DONE,	/* those of them that have been freed since */
	KPOOL_DEFERRED_SMALL,	/* the part of the rest that is in small objects */
	KPOOL_NR_COUNTERS
};

/* A pool's part on one CPU. */
struct kpool_cpu {
	long counters[KPOOL_NR_COUNTERS];
	/*
	 * The sum of its lists' caps, in bytes. Each list with remote objects adds
	 * 1, so that this is 0 only if there is nothing to drain.
	 */
	atomic_t pcp_budget_used;
	unsigned int starved;		/* bytes that lists have lately had no budget for */
	struct __kpool_pcp idle_pcp[KPOOL_IDLE_CACHES];
	struct __kpool_pcp class_pcp[];
};

struct kpool {
	/* Constant after create, but for @head.careful. */
	struct __kpool_head head;
	struct kpool_cpu __percpu *cpus;
	struct kpool_debug *debug;	/* NULL in an ordinary pool */
	struct mem_cgroup *memcg;	/* that is billed for all blocks, or NULL */
	struct kpool_cache *classes[KPOOL_NR_CLASSES];
	struct kpool_cache *idle[KPOOL_IDLE_CACHES];
	struct shrinker *shrinker;

	/* Written seldom. */
	struct list_head caches;	/* all of them; @flush_lock */
	struct hlist_head active_caches;	/* see cache/cache.c; @active_lock or RCU */
	size_t inactive_bytes;		/* the sum of its caches'; @active_lock; read without it */
	struct list_head leaked_caches;	/* those destroyed with objects live; @flush_lock */
	u64 stock_bytes;		/* the least that its stocks are charged; @flush_lock */
	struct kpool_oom_handler __rcu *handler;	/* @handler_srcu */
	bool retired;			/* it has been destroyed; set under kpool_pools_lock */
	bool defers;			/* set for good by the first free that is deferred */
	bool handler_defers;		/* some of what waits just now, the handler has freed */

	struct kpool_account account;
	size_t quarantined;		/* freed bytes that a debug pool keeps; see check/guard.c */
	atomic_long_t idle_bytes;	/* in the bins' empty blocks */
	atomic_t flushers;		/* see kpool_flush_begin() */
	atomic_t flush_scope;		/* what the next run of @flush_job is to add */

	raw_spinlock_t active_lock;
	struct mutex flush_lock;	/* hides all but a request's flushes from statistics */
	struct srcu_struct handler_srcu;
	struct lock_class_key handler_key;	/* each pool's handler takes other locks */
	struct kpool_job flush_job;	/* the timer; see reclaim/flush.c */
	struct kpool_job release_job;	/* asked for when a retired pool holds nothing more */
	struct list_head list;		/* of all pools; empty once it is released */
	struct rcu_work release_work;
};

#endif /* KPOOL_TYPES_H */
