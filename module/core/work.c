// SPDX-License-Identifier: GPL-2.0-only
/*
 * Jobs: the one way in which kpool has a worker run.
 *
 * kfree() may be called under the scheduler's, a timer's or a workqueue's lock,
 * as from a probe on one of their tracepoints. So no allocation or free wakes a
 * task, arms a timer or queues work. It lists the job without taking a lock, and
 * raises an irq_work, which starts the job once interrupts are on again.
 */
#include <linux/irq_work.h>
#include <linux/sched/isolation.h>
#include <linux/wait_bit.h>

#include "core/work.h"

/* The rest of &kpool_job.state, above KPOOL_LATER and KPOOL_NOW. */
#define KPOOL_JOB_LISTED	0x4	/* it is on asked_jobs, or about to be */
#define KPOOL_JOB_STOPPED	0x8
#define KPOOL_JOB_RUN		0x10	/* added as each run begins */

struct workqueue_struct *kpool_rcu_wq, *kpool_percpu_wq, *kpool_wq, *kpool_release_wq;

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
			mod_delayed_work_on(job->cpu, job->wq, &job->work, 0);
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

static int runs_begun(int state)
{
	return state & -KPOOL_JOB_RUN;
}

void kpool_job_work_fn(struct work_struct *work)
{
	struct kpool_job *job = container_of(to_delayed_work(work), struct kpool_job, work);
	int old = atomic_read(&job->state), new;

	/* Fully ordered, so this run sees what was done before each ask that it clears. */
	do
		new = (old & ~(KPOOL_LATER | KPOOL_NOW)) + KPOOL_JOB_RUN;
	while (!atomic_try_cmpxchg(&job->state, &old, new));

	job->run(job->data);
	/* Fully ordered, as wake_up_var() requires; pairs with job_reached(). */
	atomic_xchg(&job->done, runs_begun(new));
	wake_up_var(job);
}

static bool job_reached(struct kpool_job *job, int run)
{
	return atomic_read_acquire(&job->done) - run >= 0;
}

/*
 * Sleep until @job has made the runs that have begun, or been asked for with
 * KPOOL_NOW. False if @timeout comes first. A run that has outlasted one wait is
 * waited for again only with MAX_SCHEDULE_TIMEOUT, so that a CPU that never
 * schedules does not hold up every request.
 */
bool kpool_job_wait(struct kpool_job *job, long timeout)
{
	int state = atomic_read(&job->state), next = atomic_read(&job->done) + KPOOL_JOB_RUN;
	int last = runs_begun(state) + (state & KPOOL_NOW ? KPOOL_JOB_RUN : 0);

	if (job_reached(job, last))
		return true;
	if (READ_ONCE(job->overdue) == next && timeout != MAX_SCHEDULE_TIMEOUT)
		return false;
	/* On some architectures an irq_work waits for the next tick. */
	start_jobs(NULL);
	if (wait_var_event_timeout(job, job_reached(job, last), max(timeout, 1L)))
		return true;
	WRITE_ONCE(job->overdue, next);
	return false;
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

	/* Or PREEMPT_RT runs it in a thread, which the caller may be starving. */
	starter = IRQ_WORK_INIT_HARD(start_jobs);

	/* A name has at most 23 characters in some kernels. */
	kpool_rcu_wq = alloc_workqueue("%.15s_rcu", reclaim | WQ_HIGHPRI, 0, KPOOL_COPY);
	if (!kpool_rcu_wq)
		return -ENOMEM;
	kpool_percpu_wq = alloc_workqueue("%.15s_percpu", WQ_MEM_RECLAIM | WQ_PERCPU, 0,
					  KPOOL_COPY);
	if (!kpool_percpu_wq)
		goto destroy_rcu;
	kpool_wq = alloc_workqueue("%.15s", reclaim, 0, KPOOL_COPY);
	if (!kpool_wq)
		goto destroy_percpu;
	kpool_release_wq = alloc_workqueue("%.15s_release", WQ_UNBOUND, 0, KPOOL_COPY);
	if (!kpool_release_wq)
		goto destroy_wq;
	return 0;

destroy_wq:
	destroy_workqueue(kpool_wq);
destroy_percpu:
	destroy_workqueue(kpool_percpu_wq);
destroy_rcu:
	destroy_workqueue(kpool_rcu_wq);
	return -ENOMEM;
}

/* Every job has been stopped. */
void kpool_work_exit(void)
{
	irq_work_sync(&starter);
	destroy_workqueue(kpool_release_wq);
	destroy_workqueue(kpool_wq);
	destroy_workqueue(kpool_percpu_wq);
	destroy_workqueue(kpool_rcu_wq);
}
