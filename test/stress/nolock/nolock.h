/* SPDX-License-Identifier: GPL-2.0-only */
/* A stress of the calls that take no lock, and of shared arenas. guest.sh drives it. */
#ifndef STRESS_NOLOCK_H
#define STRESS_NOLOCK_H

#include <linux/llist.h>
#include <linux/rwsem.h>

#include "../common/common.h"

#define HAS_NMI		(IS_ENABLED(CONFIG_X86) && IS_ENABLED(CONFIG_SMP))
#define HAS_PROBES	(IS_ENABLED(CONFIG_X86_64) && IS_ENABLED(CONFIG_KPROBES))

#define NR_POOLS	2	/* the second is a debug pool */
#define NR_BOXES	256

enum kind { PLAIN, CONSTRUCTED, TYPESAFE, NR_KINDS };

/* Who calls. All but the first two use the calls that take no lock. */
enum context {
	ORDINARY_THREAD,
	ORDINARY_TIMER,
	IN_THREAD,
	IN_RAW_LOCK,
	IN_HARDIRQ,
	IN_NMI,
	IN_BIN_LOCK,
	IN_PAGE_ALLOC,
	IN_PAGE_FREE,
	NR_CONTEXTS
};

/* What must have happened for a run to mean anything. */
enum event {
	TO_ORDINARY,
	FROM_ORDINARY,
	TO_OTHER_CPU,
	AFTER_DESTROY,
	ARENA_THREAD,
	ARENA_TIMER,
	NR_EVENTS
};

struct counts {
	unsigned long allocs[NR_CONTEXTS], frees[NR_CONTEXTS], refusals[NR_CONTEXTS];
	unsigned long events[NR_EVENTS];
};

/* A cache, and boxes through which its live objects pass from one caller to any other. */
struct lane {
	struct kpool_cache *cache;	/* constant, as is @kind */
	enum kind kind;
	bool closed;			/* only frees that take no lock may use it */
	bool destroyed;
	void *boxes[NR_BOXES];		/* by xchg() */
};

/* A shared arena, and all that it has given out. */
struct table {
	struct kpool_shared_arena *arena;
	struct llist_head rows;
};

/* A pool and what is made in it. A caller holds either RCU or @users_lock to use a member. */
struct site {
	struct kpool *pool;
	struct lane *lanes[NR_KINDS];
	struct table *table;
};

extern struct site sites[NR_POOLS];
extern struct rw_semaphore users_lock;
DECLARE_PER_CPU(struct counts, counts);

struct lane *lane_create(struct kpool *pool, enum kind kind);
void *object_get(struct lane *lane, enum context context);
void object_post(struct lane *lane, void *object, enum context context);
void change_lane(void);
void use_lane(enum context context, unsigned int most);

struct table *table_create(struct kpool *pool);
void table_destroy(struct table *table);
void use_table(gfp_t gfp, enum event event);

int threads_start(void);
void threads_stop(void);
int nmi_start(void);
void nmi_send(void);
void nmi_stop(void);
int probes_start(void);
void probes_stop(void);
int consume_steadily(unsigned long bursts);

#endif /* STRESS_NOLOCK_H */
