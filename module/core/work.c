// SPDX-License-Identifier: GPL-2.0-only
/*
 * Jobs: how code in any context has a worker run.
 *
 * kfree() may be called under the scheduler's, a timer's or a workqueue's lock,
 * as from a probe on one of their tracepoints. So no allocation or free wakes a
 * task, arms a timer or queues work. It lists the job without taking a lock, and
 * raises an irq_work, which starts the job once interrupts are on again.
 */
#include <linux/irq_work.h>
#include <linux/sched/isolation.h>

#include "core/work.h"

/* The rest of &kpool_job.state, above KPOOL_LATER and KPOOL_NOW. */
#define KPOOL_JOB_LISTED	0x4	/* it is on asked_jobs, or about to be */
#define KPOOL_JOB_STOPPED	0x8

struct workqueue_struct *kpool_rcu_wq, *kpool_wq, *kpool_release_wq;

static LLIST_HEAD(asked_jobs);
static DEFINE_RAW_SPINLOCK(start_lock);	/* held by whoever has taken jobs off that list */
static struct irq_work starter;

bool kpool_cpu_is_isolated(int cpu)
{
	bool housekeeping;

	rcu_read_lock();
	housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) && housekeeping_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
	return !housekeeping;
}

/*
 * A timer that is not pinned may fire on any CPU, even an isolated one. This CPU
 * may be offline, if it is running its last irq_work.
 */
static int timer_cpu(void)
{
	int cpu = smp_processor_id();

	if (cpu_online(cpu) && !kpool_cpu_is_isolated(cpu))
		return cpu;
	for_each_online_cpu(cpu)
		if (!kpool_cpu_is_isolated(cpu))
			return cpu;
	return WORK_CPU_UNBOUND;
}

/* Hand the listed jobs to their workqueues. */
static void start_jobs(struct irq_work *unused)
{
	struct kpool_job *job, *next;
	unsigned long flags;

	raw_spin_lock_irqsave(&start_lock, flags);
	llist_for_each_entry_safe(job, next, llist_del_all(&asked_jobs), node) {
		int state = atomic_fetch_andnot(KPOOL_JOB_LISTED, &job->state);

		if (state & KPOOL_NOW)
			mod_delayed_work(job->wq, &job->work, 0);
		else if (state & KPOOL_LATER)
			queue_delayed_work_on(timer_cpu(), job->wq, &job->work, job->delay);
	}
	raw_spin_unlock_irqrestore(&start_lock, flags);
}

/* Have @job run once more, from its start. @when is KPOOL_LATER or KPOOL_NOW. Any context. */
void kpool_job_ask(struct kpool_job *job, int when)
{
	int old = atomic_read(&job->state), new;

	preempt_disable_notrace();
	/* The exchange is fully ordered, even if it changes nothing; see kpool_job_work_fn(). */
	do {
		if ((old & KPOOL_JOB_STOPPED) || !kpool_may_ask())
			goto out;
		new = old & when ? old : old | when | KPOOL_JOB_LISTED;
	} while (!atomic_try_cmpxchg(&job->state, &old, new));

	if (new & ~old & KPOOL_JOB_LISTED) {
		llist_add(&job->node, &asked_jobs);
		irq_work_queue(&starter);
	}
out:
	preempt_enable_notrace();
}

void kpool_job_work_fn(struct work_struct *work)
{
	struct kpool_job *job = container_of(to_delayed_work(work), struct kpool_job, work);

	/* Fully ordered, so this run sees what was done before each ask that it clears. */
	atomic_fetch_andnot(KPOOL_LATER | KPOOL_NOW, &job->state);
	job->run(job->data);
}

/* Cancel @job for good, and sleep until it is not running. Later asks do nothing. */
void kpool_job_stop(struct kpool_job *job)
{
	int state = atomic_fetch_or(KPOOL_JOB_STOPPED, &job->state);

	/* The last round only takes the lock, and so waits for another CPU's start_jobs(). */
	for (start_jobs(NULL); state & KPOOL_JOB_LISTED; start_jobs(NULL))
		state = atomic_read(&job->state);
	cancel_delayed_work_sync(&job->work);
}

int kpool_work_init(void)
{
	const unsigned int reclaim = WQ_MEM_RECLAIM | WQ_UNBOUND;

	/* Unless it is hard, PREEMPT_RT runs it in a thread, which the caller may be starving. */
	starter = IRQ_WORK_INIT_HARD(start_jobs);

	/* A name has at most 23 characters in some kernels. */
	kpool_rcu_wq = alloc_workqueue("%.15s_rcu", reclaim | WQ_HIGHPRI, 0, KPOOL_COPY);
	kpool_wq = alloc_workqueue("%.15s", reclaim, 0, KPOOL_COPY);
	kpool_release_wq = alloc_workqueue("%.15s_release", WQ_UNBOUND, 0, KPOOL_COPY);
	if (kpool_rcu_wq && kpool_wq && kpool_release_wq)
		return 0;
	kpool_work_exit();
	return -ENOMEM;
}

/* Every job has been stopped. */
void kpool_work_exit(void)
{
	struct workqueue_struct *queues[] = { kpool_release_wq, kpool_wq, kpool_rcu_wq };
	unsigned int i;

	irq_work_sync(&starter);
	for (i = 0; i < ARRAY_SIZE(queues); i++)
		if (queues[i])
			destroy_workqueue(queues[i]);
}
