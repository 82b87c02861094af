/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stress: threads, softirqs and hard interrupts share three pools. The
 * third is a debug pool, or else an ordinary one with few classes.
 *
 * Objects and arenas wait in shared slots, for any actor on any CPU to check
 * and free. A slot's lock is only ever tried, so no context waits for another.
 */
#ifndef STRESS_H
#define STRESS_H

#define pr_fmt(fmt) "stress: " fmt

#include <kpool.h>
#include <linux/mm.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

enum stress_pool { PLAIN, LIMITED, THIRD, NR_POOLS };
enum stress_context { THREAD, SOFTIRQ, HARDIRQ, NR_CONTEXTS };

/* Every context keeps using this class of the plain pool, so that they meet on one list. */
#define HOT_SIZE	64
#define HOT_HELD	8

/* Only stress_drain_step() meets the plain pool's limit. */
#define PLAIN_LIMIT	SZ_256M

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
extern atomic_t stress_faults;

/* The first fault stops the workers, and fails every later command. */
#define stress_expect(truth) ({								\
	bool __holds = (truth);								\
											\
	if (unlikely(!__holds) && atomic_inc_return(&stress_faults) <= 10)		\
		pr_err("broken: %s, in %s()\n", #truth, __func__);			\
	__holds;									\
})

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

/* object.c */
enum stress_pool stress_pick_pool(struct stress_actor *actor);
size_t stress_pick_size(struct stress_actor *actor);
gfp_t stress_pick_gfp(struct stress_actor *actor, enum stress_pool pool);
bool stress_granted(const void *p, enum stress_pool pool, gfp_t gfp);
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

/* worker.c */
int stress_workers_start(unsigned int seed);
void stress_workers_stop(void);
void stress_workers_pause(struct stress_books *books, struct stress_totals *totals);
void stress_workers_resume(void);
void stress_invite_interrupts(struct stress_actor *actor);
u64 stress_operations(void);
int stress_wait(unsigned long operations);

#endif /* STRESS_H */
