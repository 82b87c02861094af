// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads, and the timers that interrupt them. A timer fires once and its thread
 * sets it again, so however slow the guest is, interrupts cannot starve it.
 */
#include "nolock.h"

#include <linux/delay.h>

#define MAX_THREADS	8

static struct crew crew;
static struct thread {
	raw_spinlock_t lock;		/* guards nothing; it is only a context */
	struct hrtimer hard;
	struct hrtimer ordinary;	/* a hard IRQ too, but on PREEMPT_RT a softirq */
} threads[MAX_THREADS];

static enum hrtimer_restart hard_fn(struct hrtimer *timer)
{
	expect(in_hardirq());
	nmi_send();
	use_lane(IN_HARDIRQ, 4);
	return HRTIMER_NORESTART;
}

static enum hrtimer_restart ordinary_fn(struct hrtimer *timer)
{
	use_lane(ORDINARY_TIMER, 4);
	rcu_read_lock();
	use_table(GFP_ATOMIC, ARENA_TIMER);
	rcu_read_unlock();
	return HRTIMER_NORESTART;
}

static void set_timer(struct hrtimer *timer, enum hrtimer_mode mode)
{
	if (!hrtimer_active(timer))
		hrtimer_start(timer, 2000 + random_below(40000), mode);
}

static void take_turn(struct thread *thread)
{
	unsigned long flags;
	int i;

	change_lane();
	set_timer(&thread->hard, HRTIMER_MODE_REL_PINNED_HARD);
	set_timer(&thread->ordinary, HRTIMER_MODE_REL_PINNED);

	for (i = 0; i < 8; i++) {
		use_lane(IN_THREAD, 8);
		use_table(GFP_KERNEL, ARENA_THREAD);
	}
	raw_spin_lock_irqsave(&thread->lock, flags);
	use_lane(IN_RAW_LOCK, 8);
	raw_spin_unlock_irqrestore(&thread->lock, flags);
	use_lane(ORDINARY_THREAD, random_below(16) ? 8 : NR_BOXES);

	/* No CPU keeps a list of pages of this order, so they are freed under their zone's lock. */
	if (!random_below(16))
		free_pages(__get_free_pages(GFP_NOWAIT | __GFP_NOWARN, 4), 4);
}

static void step(unsigned int index)
{
	set_user_nice(current, MAX_NICE);
	down_read(&users_lock);
	take_turn(&threads[index]);
	up_read(&users_lock);
	/* Placing a kprobe waits until each task has slept. An idle CPU gets NMIs too. */
	if (!random_below(64))
		usleep_range(50, 100);
}

/* If this fails, call threads_stop() still. */
int threads_start(void)
{
	struct thread *thread;

	for (thread = threads; thread < threads + MAX_THREADS; thread++) {
		raw_spin_lock_init(&thread->lock);
		hrtimer_setup(&thread->hard, hard_fn, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
		hrtimer_setup(&thread->ordinary, ordinary_fn, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	}
	/* One more than there are CPUs, so that they preempt each other and move. */
	return crew_start(&crew, "nolock", min_t(int, num_online_cpus() + 1, MAX_THREADS), step);
}

void threads_stop(void)
{
	struct thread *thread;

	crew_stop(&crew);
	for (thread = threads; thread < threads + MAX_THREADS; thread++) {
		hrtimer_cancel(&thread->hard);
		hrtimer_cancel(&thread->ordinary);
	}
}
