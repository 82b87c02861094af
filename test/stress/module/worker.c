// SPDX-License-Identifier: GPL-2.0-only
/*
 * The workers: each is a thread, and two timers that interrupt it.
 *
 * The thread arms each timer anew once it has fired, so interrupts cannot starve
 * it, and scales the delay to its own speed, which differs a thousandfold
 * between kernels and emulators. Some bursts are hot: they keep to the fast
 * paths, where a race may be one instruction wide.
 */
#include "stress.h"

#include <linux/moduleparam.h>
#include <linux/rwsem.h>
#include <linux/wait.h>

#define BURST		2048	/* a thread's operations between chances to pause it */
#define DELAY		128	/* the longest that a timer waits, in a thread's operations */
#define DELAY_MAX_NS	100000000U

struct interrupter {
	struct hrtimer timer;
	enum hrtimer_mode mode;
	bool armed, hot;
	struct stress_actor actor;
};

struct worker {
	struct stress_actor actor;
	struct interrupter interrupters[2];
	bool hot;
	u32 delay_ns[2];	/* by @hot */
	u64 operations[NR_CONTEXTS], crossed;
};

static unsigned int hot_percent = 25;
module_param(hot_percent, uint, 0444);
MODULE_PARM_DESC(hot_percent, "The share of bursts that keep to the fast paths");

static struct crew crew;
static struct worker *workers;
static unsigned int nr_workers;
static DECLARE_RWSEM(running);		/* each burst holds it for reading */
static DECLARE_WAIT_QUEUE_HEAD(progress);
static atomic64_t operations;

static void mixed_step(struct stress_actor *actor)
{
	u32 draw = stress_below(actor, 256);

	if (draw < 8)
		stress_bulk_step(actor);
	else if (draw < 64)
		stress_arena_step(actor);
	else if (draw < 112)
		stress_typed_step(actor);
	else if (draw < 124)
		stress_litter_step(actor);
	else if (draw == 124)
		stress_hopeless_step(actor);
	else
		stress_object_step(actor);
}

static enum hrtimer_restart interrupt(struct hrtimer *timer)
{
	struct interrupter *self = container_of(timer, struct interrupter, timer);
	unsigned int i;

	if (self->actor.context == HARDIRQ && !IS_ENABLED(CONFIG_PREEMPT_RT))
		expect(in_hardirq());
	for (i = 0; i < 3; i++)
		stress_hot_step(&self->actor);
	if (!self->hot)
		for (i = 0; i < 2; i++)
			mixed_step(&self->actor);
	else if (!stress_below(&self->actor, 4))
		stress_drain_step(&self->actor);
	/* Pairs with stress_invite_interrupts(): the next run may be on another CPU. */
	smp_store_release(&self->armed, false);
	return HRTIMER_NORESTART;
}

/* @actor is a thread's. */
void stress_invite_interrupts(struct stress_actor *actor)
{
	struct worker *worker = container_of(actor, struct worker, actor);
	struct interrupter *it;

	for (it = worker->interrupters; it < worker->interrupters + 2; it++) {
		/* Pairs with interrupt(). */
		if (smp_load_acquire(&it->armed))
			continue;
		WRITE_ONCE(it->armed, true);
		it->hot = worker->hot;
		hrtimer_start(&it->timer, stress_below(actor, worker->delay_ns[it->hot]), it->mode);
	}
}

static void thread_step(struct stress_actor *actor, bool hot)
{
	u32 draw = stress_below(actor, 1024);
	unsigned int i;

	stress_invite_interrupts(actor);
	if (hot || draw < 16)
		for (i = 0; i < 16; i++)
			stress_hot_step(actor);
	else if (draw == 16)
		stress_flood_step(actor);
	else
		mixed_step(actor);
}

static void collect(struct worker *worker, struct stress_actor *actor)
{
	atomic64_add(actor->operations, &operations);
	worker->operations[actor->context] += actor->operations;
	worker->crossed += actor->crossed;
	actor->operations = 0;
	actor->crossed = 0;
}

static void burst(struct worker *worker)
{
	u64 delay, start = ktime_get_ns();
	struct interrupter *it;
	u32 *delay_ns;

	worker->hot = stress_below(&worker->actor, 100) < hot_percent;
	while (worker->actor.operations < BURST && !verdict())
		thread_step(&worker->actor, worker->hot);

	/* The burst may have slept, so the delay rises slowly. */
	delay = div_u64((ktime_get_ns() - start) * DELAY, worker->actor.operations + 1);
	delay_ns = &worker->delay_ns[worker->hot];
	*delay_ns = clamp_t(u64, delay, 1000, min(*delay_ns + *delay_ns / 4, DELAY_MAX_NS));

	collect(worker, &worker->actor);
	for (it = worker->interrupters; it < worker->interrupters + 2; it++) {
		hrtimer_cancel(&it->timer);
		WRITE_ONCE(it->armed, false);
		collect(worker, &it->actor);
	}
}

static void work(unsigned int index)
{
	down_read(&running);
	burst(&workers[index]);
	up_read(&running);
	wake_up_all(&progress);
}

static void init_actor(struct stress_actor *actor, enum stress_context context, u64 seed)
{
	actor->context = context;
	prandom_seed_state(&actor->random, seed * NR_CONTEXTS + context);
}

static void init_worker(struct worker *worker, u64 seed)
{
	unsigned int i;

	init_actor(&worker->actor, THREAD, seed);
	worker->delay_ns[false] = 100 * NSEC_PER_USEC;
	worker->delay_ns[true] = 100 * NSEC_PER_USEC;
	for (i = 0; i < 2; i++) {
		struct interrupter *it = &worker->interrupters[i];

		/*
		 * A timer that is not declared soft fires in a hard interrupt, except on
		 * PREEMPT_RT, where that may not call kmalloc(), nor so kpool. One declared hard
		 * would there too, so PROVE_RAW_LOCK_NESTING forbids it a spinlock_t everywhere.
		 */
		it->mode = i ? HRTIMER_MODE_REL_PINNED : HRTIMER_MODE_REL_PINNED_SOFT;
		init_actor(&it->actor, SOFTIRQ + i, seed);
		hrtimer_setup(&it->timer, interrupt, CLOCK_MONOTONIC, it->mode);
	}
}

/* One more than there are CPUs, so that threads are preempted and moved. */
int stress_workers_start(void)
{
	unsigned int count = num_online_cpus() + 1;
	int err;

	workers = kcalloc(count, sizeof(*workers), GFP_KERNEL);
	if (!workers)
		return -ENOMEM;
	for (; nr_workers < count; nr_workers++)
		init_worker(&workers[nr_workers], (u64)stress_seed * 1024 + nr_workers);
	err = crew_start(&crew, "stress", count, work);
	if (err)
		stress_workers_stop();
	return err;
}

static struct stress_actor *actor_of(struct worker *worker, enum stress_context context)
{
	return context == THREAD ? &worker->actor : &worker->interrupters[context - SOFTIRQ].actor;
}

void stress_workers_stop(void)
{
	unsigned int i, context;

	crew_stop(&crew);
	for (i = 0; i < nr_workers; i++)
		for (context = 0; context < NR_CONTEXTS; context++)
			kpool_free_bulk(HOT_HELD, actor_of(&workers[i], context)->hot);
	kfree(workers);
	workers = NULL;
	nr_workers = 0;
}

/* Wait until no actor is running, and add what they hold and have done. */
void stress_workers_pause(struct stress_books *books, struct stress_totals *totals)
{
	unsigned int i, context, held;

	down_write(&running);
	for (i = 0; i < nr_workers; i++) {
		totals->crossed += workers[i].crossed;
		for (context = 0; context < NR_CONTEXTS; context++) {
			struct stress_actor *actor = actor_of(&workers[i], context);

			totals->operations[context] += workers[i].operations[context];
			for (held = 0; held < HOT_HELD; held++)
				books->objects[PLAIN] += !!actor->hot[held];
		}
	}
}

void stress_workers_resume(void)
{
	up_write(&running);
}

u64 stress_operations(void)
{
	return atomic64_read(&operations);
}

/* Sleep while the workers do @count operations. */
int stress_wait(unsigned long count)
{
	u64 target = stress_operations() + count;

	return wait_event_interruptible(progress, stress_operations() >= target || verdict());
}
