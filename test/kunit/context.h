/* SPDX-License-Identifier: GPL-2.0-only */
/* Running code on other CPUs and in other contexts. Such code must not use KUNIT_ASSERT. */
#ifndef KPOOL_TEST_CONTEXT_H
#define KPOOL_TEST_CONTEXT_H

#include <kunit/test.h>

/* Threads that race. There are more than CPUs on a small machine, so they also preempt. */
#define RACERS	4

enum context {
	IN_TASK,
	IN_SPINLOCK,	/* with interrupts off */
	IN_SOFTIRQ,
	IN_HARDIRQ,	/* on PREEMPT_RT, where that may not allocate, the timer's thread */
	NR_CONTEXTS
};

void move_to(unsigned int cpu);
/* The @n-th online CPU, counting round and round. */
unsigned int nth_cpu(unsigned int n);

void run_in(enum context context, void (*function)(void *data), void *data);

/* Run @function in RACERS threads, the one with @id on nth_cpu(@id), and wait for them all. */
void race(struct kunit *test, void (*function)(void *data, unsigned int id), void *data);

/*
 * Call @function while another thread is within rcu_read_lock(), so that no grace
 * period can end. False if it waited for one: the reader gives up after some seconds.
 */
bool run_during_a_reader(struct kunit *test, void (*function)(void *data), void *data);

#endif /* KPOOL_TEST_CONTEXT_H */
