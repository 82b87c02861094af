/* SPDX-License-Identifier: GPL-2.0-only */
/* Work that kpool leaves to its workers. */
#ifndef KPOOL_BLOCK_WORK_H
#define KPOOL_BLOCK_WORK_H

#include "types.h"

/* The longest that an allocation waits for a worker. */
#define KPOOL_WAIT		HZ

/* For all work but jobs. A job may wait for work here, so this never waits for a job to start. */
extern struct workqueue_struct *kpool_wq;

int kpool_work_init(void);
void kpool_work_exit(void);

void kpool_job_work_fn(struct work_struct *work);

/* A macro, so that lockdep gives each kind of job a class of its own. */
#define kpool_job_init(job, owner, fn) do {		\
	struct kpool_job *__job = (job);		\
							\
	INIT_WORK(&__job->work, kpool_job_work_fn);	\
	__job->pool = (owner);				\
	__job->run = (fn);				\
} while (0)

void kpool_job_ask(struct kpool_job *job, int cpu);
bool kpool_job_wait(struct kpool_job *job, unsigned long deadline);

bool kpool_cpu_is_isolated(int cpu);
void kpool_start_trim_timer(struct kpool *pool);
void kpool_trim_now(struct kpool *pool);

/*
 * The pool has just cached something, so have shrinker.c take it back later. If
 * the pool may have been destroyed, the caller is within rcu_read_lock().
 */
static inline void kpool_schedule_trim(struct kpool *pool)
{
	if (unlikely(!delayed_work_pending(&pool->trim_work)))
		kpool_start_trim_timer(pool);
}

#endif /* KPOOL_BLOCK_WORK_H */
