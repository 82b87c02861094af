// SPDX-License-Identifier: GPL-2.0-only
/* Work that kpool leaves to its workers. */
#include <linux/sched/isolation.h>
#include <linux/wait_bit.h>

#include "block/work.h"

/* How long a pool keeps what it has cached. */
#define KPOOL_TRIM_DELAY	(3 * HZ)

struct workqueue_struct *kpool_wq;

/* For jobs that drain one CPU's lists. */
static struct workqueue_struct *percpu_wq;

/*
 * For jobs that are for no one CPU. They call rcu_barrier(), which before 5.18 takes
 * the hotplug lock, so they must not hold up the drains that its holder waits for.
 */
static struct workqueue_struct *barrier_wq;

int kpool_work_init(void)
{
	/* A name has at most 23 characters in some kernels. */
	kpool_wq = alloc_workqueue("%.16s", WQ_MEM_RECLAIM | WQ_UNBOUND, 0, KPOOL_COPY);
	if (!kpool_wq)
		return -ENOMEM;
	percpu_wq = alloc_workqueue("%.16s_percpu", WQ_MEM_RECLAIM | WQ_PERCPU, 0, KPOOL_COPY);
	if (!percpu_wq)
		goto destroy_wq;
	barrier_wq = alloc_workqueue("%.16s_rcu", WQ_MEM_RECLAIM | WQ_PERCPU, 0, KPOOL_COPY);
	if (!barrier_wq)
		goto destroy_percpu;
	return 0;

destroy_percpu:
	destroy_workqueue(percpu_wq);
destroy_wq:
	destroy_workqueue(kpool_wq);
	return -ENOMEM;
}

void kpool_work_exit(void)
{
	/* The pools' last works cancel timers, which must not fire into a queue that is closing. */
	flush_workqueue(kpool_wq);
	destroy_workqueue(kpool_wq);
	destroy_workqueue(percpu_wq);
	destroy_workqueue(barrier_wq);
}

void kpool_job_work_fn(struct work_struct *work)
{
	struct kpool_job *job = container_of(work, struct kpool_job, work);
	int asked = atomic_read_acquire(&job->asked);

	job->run(job->pool);
	/* Fully ordered, as wake_up_var() requires; pairs with job_reached(). */
	atomic_xchg(&job->done, asked);
	wake_up_var(job);
}

/* Have @job run once more, from its start, on @cpu or WORK_CPU_UNBOUND. */
void kpool_job_ask(struct kpool_job *job, int cpu)
{
	/* Fully ordered; pairs with kpool_job_work_fn(). */
	atomic_inc_return(&job->asked);
	queue_work_on(cpu, cpu == WORK_CPU_UNBOUND ? barrier_wq : percpu_wq, &job->work);
}

static bool job_reached(struct kpool_job *job, int asked)
{
	return atomic_read_acquire(&job->done) - asked >= 0;
}

/*
 * Sleep until the runs of @job that have been asked for so far are over. False
 * if @deadline comes first. A run that has outlasted one wait is not waited for
 * again, so a CPU that never schedules does not hold up every request.
 */
bool kpool_job_wait(struct kpool_job *job, unsigned long deadline)
{
	int asked = atomic_read(&job->asked), run = atomic_read(&job->done) + 1;
	long left = deadline - jiffies;

	if (job_reached(job, asked))
		return true;
	if (READ_ONCE(job->overdue) == run)
		return false;
	if (wait_var_event_timeout(job, job_reached(job, asked), max(left, 1L)))
		return true;
	WRITE_ONCE(job->overdue, run);
	return false;
}

bool kpool_cpu_is_isolated(int cpu)
{
	bool housekeeping;

	rcu_read_lock();
	housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) && housekeeping_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
	return !housekeeping;
}

/* A timer that is not pinned may fire on any CPU, even an isolated one. */
static int timer_cpu(void)
{
	int cpu, this_cpu = smp_processor_id();

	if (kpool_cpu_is_isolated(this_cpu))
		for_each_online_cpu(cpu)
			if (!kpool_cpu_is_isolated(cpu))
				return cpu;
	return this_cpu;
}

void kpool_start_trim_timer(struct kpool *pool)
{
	preempt_disable();	/* keeps the chosen CPU online */
	queue_delayed_work_on(timer_cpu(), kpool_wq, &pool->trim_work, KPOOL_TRIM_DELAY);
	preempt_enable();
}

void kpool_trim_now(struct kpool *pool)
{
	mod_delayed_work(kpool_wq, &pool->trim_work, 0);
}
