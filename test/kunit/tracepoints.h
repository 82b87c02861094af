/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on the kernel's tracepoints: to run code inside one, and to count what a call does. */
#ifndef KPOOL_TEST_TRACEPOINTS_H
#define KPOOL_TEST_TRACEPOINTS_H

#include "support.h"

enum event {
	SCHED_SWITCH,
	SCHED_WAKING,
	TIMER_START,
	HRTIMER_START,
	QUEUE_WORK,
	RCU_CALLBACK,
	RCU_UTILIZATION,
	KMALLOC,
	CACHE_ALLOC,
	PAGE_ALLOC,
	PAGE_FREE,
	SEND_IPI,
	NR_EVENTS
};

/* Sets of events: the ways to hand work to someone else, and the ways to allocate. */
#define HANDOVERS	(BIT(SCHED_WAKING) | BIT(TIMER_START) | BIT(HRTIMER_START) | \
			 BIT(QUEUE_WORK) | BIT(RCU_CALLBACK))
#define ALLOCATIONS	(BIT(KMALLOC) | BIT(CACHE_ALLOC) | BIT(PAGE_ALLOC))

/*
 * Put probes on those of @events that the kernel has, and check that each fires.
 * Returns false if it has none. The suite's exit must call detach_probes().
 */
bool attach_probes(struct kunit *test, unsigned long events);
void detach_probes(void);

/*
 * Cause @event, and call @function from its probe, under the locks that the kernel
 * holds there. With @nest, lockdep lets it take a spinlock_t under a raw spinlock,
 * which is sound unless the kernel is PREEMPT_RT. Returns whether it was called.
 */
bool run_in_probe(enum event event, bool nest, void (*function)(void *data), void *data);

/* Call @outer, and call @function, as if with @nest, at each @event that @outer causes. */
void run_at_each(enum event event, void (*outer)(void *data), void (*function)(void *data),
		 void *data);

/*
 * Call @function with interrupts off. Returns which of the attached events it caused
 * and how often, in words that last until the next call; or NULL if it caused none.
 */
const char *events_in(void (*function)(void *data), void *data);

#endif /* KPOOL_TEST_TRACEPOINTS_H */
