/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stress: threads, softirqs and hard interrupts share three pools. The
 * third is a debug pool, or else an ordinary one with few classes.
 *
 * Objects and arenas wait in shared slots, for any actor on any CPU to check
 * and free. A slot's lock is only ever tried, so no context waits for another.
 *
 * What a limit promises is checked meanwhile, in further pools: see ledger.c,
 * room.c, hopeless.c and exhaust.c.
 */
#ifndef STRESS_H
#define STRESS_H

#undef pr_fmt
#define pr_fmt(fmt) "stress: " fmt

#include <linux/prandom.h>

#include "../common/common.h"

enum stress_pool { PLAIN, LIMITED, THIRD, NR_POOLS };
enum stress_context { THREAD, SOFTIRQ, HARDIRQ, NR_CONTEXTS };

/* Every context keeps using this class of the plain pool, so that they meet on one list. */
#define HOT_SIZE	64
#define HOT_HELD	8

/* Nothing meets the plain pool's limit. The limited pool's changes, up to its maximum. */
#define PLAIN_LIMIT	SZ_256M
#define LIMITED_MAX	SZ_512K
#define ROOMY_LIMIT	(96 * PAGE_SIZE)
#define FULL_LIMIT	(16 * PAGE_SIZE)

#define NR_SLEEPERS	2

/* The pools whose memory the ledger follows. */
enum stress_account { NO_ACCOUNT, LIMITED_ACCOUNT, ROOMY_ACCOUNT, FULL_ACCOUNT, NR_ACCOUNTS };

/* A call to kpool that is in progress. Only its own context touches more than @context. */
struct stress_call {
	unsigned long context;		/* 0 if this is not in use */
	enum stress_account account;
	long unposted;			/* bytes that go on the account when it ends */
	unsigned int handler_calls;
	unsigned int frees;		/* to the kernel, of memory that was on an account */
	bool no_runs;			/* the kernel is to seem to have only lone pages */
	bool exhausted;			/* vmalloc has failed */
};

/* How often the checks of the limits had something to check. */
struct stress_limits {
	unsigned long crowded;		/* requests that may sleep, and found the pool full */
	unsigned long excused;		/* those refused after a wait, or memory, had run out */
	unsigned long hopeless;
	unsigned long exhaustions;
	unsigned long killers;		/* times that the OOM killer was about to run */
};

/* One context of one worker. Only that context touches it while the worker runs a burst. */
struct stress_actor {
	struct rnd_state random;
	enum stress_context context;
	unsigned long operations;	/* objects allocated, resized or freed; arena calls */
	unsigned long crossed;		/* objects freed away from the CPU that allocated them */
	void *hot[HOT_HELD];
};

/* What the actors hold of each pool, by their own books. */
struct stress_books {
	u64 objects[NR_POOLS];
	u64 arena_bytes[NR_POOLS];
};

struct stress_totals {
	u64 operations[NR_CONTEXTS];
	u64 crossed;
};

extern struct kpool *stress_pools[NR_POOLS];
extern bool stress_debug;	/* the third pool is a debug pool */

static inline u32 stress_below(struct stress_actor *actor, u32 bound)
{
	return reciprocal_scale(prandom_u32_state(&actor->random), bound);
}

static inline bool stress_trylock(unsigned long *lock)
{
	return !test_and_set_bit_lock(0, lock);
}

static inline void stress_unlock(unsigned long *lock)
{
	clear_bit_unlock(0, lock);
}

/* call.c */
struct stress_call *stress_call_begin(enum stress_account account);
void stress_call_end(struct stress_call *call);
struct stress_call *stress_this_call(void);

/* Begin a call to one of the three shared pools, if the ledger follows it. */
static inline struct stress_call *stress_call_to(enum stress_pool pool)
{
	return pool == LIMITED ? stress_call_begin(LIMITED_ACCOUNT) : NULL;
}

/* ledger.c */
int stress_ledger_open(void);
void stress_ledger_close(void);
void stress_ledger_post(enum stress_account account, long bytes);
long stress_ledger_balance(enum stress_account account);
unsigned long stress_ledger_vmallocs(void);

/* object.c */
enum stress_pool stress_pick_pool(struct stress_actor *actor);
size_t stress_pick_size(struct stress_actor *actor);
gfp_t stress_pick_gfp(struct stress_actor *actor, enum stress_pool pool);
bool stress_granted(const void *p, enum stress_pool pool, size_t size, gfp_t gfp);
void stress_object_step(struct stress_actor *actor);
void stress_bulk_step(struct stress_actor *actor);
bool stress_evict(void);
void stress_objects_audit(struct stress_books *books);
void stress_objects_free(void);

/* chain.c */
void stress_hot_step(struct stress_actor *actor);
void stress_drain_step(struct stress_actor *actor);
void stress_flood_step(struct stress_actor *actor);
void stress_chains_audit(struct stress_books *books);
void stress_chains_free(void);

/* typed.c */
int stress_typed_init(void);
void stress_typed_step(struct stress_actor *actor);
void stress_typed_visit(unsigned long variant);
unsigned long stress_stale_reads(void);
void stress_typed_audit(struct stress_books *books);
void stress_typed_free(void);

/* arena.c */
void stress_arenas_init(void);
void stress_arena_step(struct stress_actor *actor);
void stress_arenas_audit(struct stress_books *books);
void stress_arenas_free(void);

/* room.c */
int stress_room_init(void);
void stress_litter_step(struct stress_actor *actor);
void stress_room_step(struct stress_actor *actor, unsigned int sleeper);
void stress_room_report(struct stress_limits *seen);
void stress_room_exit(void);

/* hopeless.c */
int stress_hopeless_init(void);
void stress_hopeless_step(struct stress_actor *actor);
void stress_nofail_step(struct stress_actor *actor);
void stress_hopeless_report(struct stress_limits *seen);
void stress_hopeless_exit(void);

/* exhaust.c */
void stress_exhaust(unsigned long operations);
bool stress_lately_exhausted(void);
void stress_exhaust_report(struct stress_limits *seen);

/* sleeper.c */
int stress_sleepers_start(unsigned int operations);
void stress_sleepers_stop(void);

/* control.c */
void stress_retire(struct kpool *pool);

/* worker.c */
int stress_workers_start(void);
void stress_workers_stop(void);
void stress_workers_pause(struct stress_books *books, struct stress_totals *totals);
void stress_workers_resume(void);
void stress_invite_interrupts(struct stress_actor *actor);
u64 stress_operations(void);
int stress_wait(unsigned long operations);

#endif /* STRESS_H */
