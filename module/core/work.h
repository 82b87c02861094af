/* SPDX-License-Identifier: GPL-2.0-only */
/* Jobs: how code in any context has a worker run. */
#ifndef KPOOL_CORE_WORK_H
#define KPOOL_CORE_WORK_H

#include "types.h"

/* The longest that an allocation waits for a grace period, or for other CPUs. */
#define KPOOL_WAIT		HZ

/* When a job is to run: after its delay, or at once. */
#define KPOOL_LATER		0x1
#define KPOOL_NOW		0x2

/* A job may wait for jobs on the queues that are listed above its own, and for no others. */
extern struct workqueue_struct *kpool_rcu_wq;		/* waits for grace periods */
extern struct workqueue_struct *kpool_wq;		/* all else that reclaim may need */
extern struct workqueue_struct *kpool_release_wq;	/* takes kpool_pools_lock */

int kpool_work_init(void);
void kpool_work_exit(void);

void kpool_job_work_fn(struct work_struct *work);

/* @job is zeroed. This is a macro, so that lockdep gives each kind of job a class of its own. */
#define kpool_job_init(job, queue, fn, argument) do {		\
	struct kpool_job *__job = (job);			\
								\
	INIT_DELAYED_WORK(&__job->work, kpool_job_work_fn);	\
	__job->wq = (queue);					\
	__job->run = (fn);					\
	__job->data = (argument);				\
} while (0)

void kpool_job_ask(struct kpool_job *job, int when);
void kpool_job_stop(struct kpool_job *job);
bool kpool_cpu_is_isolated(int cpu);

/*
 * A CPU that is going offline may have run its last irq_work. One that it queued
 * would stay pending, and then no CPU could start a job. So it asks for nothing,
 * and what it leaves to do waits until another CPU asks. Preemption is off.
 */
static inline bool kpool_may_ask(void)
{
	return cpu_online(smp_processor_id());
}

/* Whether @job has been asked for with @when, and that run has yet to begin. */
static inline bool kpool_job_is_due(const struct kpool_job *job, int when)
{
	return atomic_read(&job->state) & when;
}

/* As kpool_job_ask(), but only a read if the job is due already, and with no barrier. */
static inline void kpool_job_remind(struct kpool_job *job, int when)
{
	if (unlikely(!kpool_job_is_due(job, when)))
		kpool_job_ask(job, when);
}

#endif /* KPOOL_CORE_WORK_H */
