// SPDX-License-Identifier: GPL-2.0-only
/*
 * Frees that must wait: for an RCU grace period, or for a context that may sleep.
 *
 * To defer something is to put it on a lock-free list and ask for a job, so it
 * may be done in any context. call_rcu() is not used, since it can take RCU's
 * locks and wake its threads.
 *
 * One worker cannot free as fast as many CPUs allocate. So it only has to see
 * one grace period out after another. What has waited enough is then "ripe", and
 * a pool that defers frees some of that before it grows, during the next grace
 * period. So it does not grow once it has what is freed in two grace periods.
 *
 * checkpatch-ignore: USE_LOCKDEP, as spin_is_locked() is no assertion here.
 */
#include <linux/wait_bit.h>

#include "block/defer.h"

/* The most things that one hold of a CPU's lock frees. It is more than a refill's batch. */
#define KPOOL_RIPE_BATCH	64
/* A grace period that so many bytes wait for is worth expediting. */
#define KPOOL_RCU_HURRY		SZ_4M

struct kpool_rcu_cpu {
	struct llist_head waiting;
	unsigned long bytes;		/* ever added; only its CPU writes this and @freed */
	unsigned long freed;		/* bytes, of any CPU's, that this one has ever freed */
	unsigned long bytes_taken;	/* the job's, as is @taken */
	struct llist_node *taken;	/* what waits for the present grace period */
	spinlock_t lock;		/* held while freeing from @ripe; helpers only try it */
	struct llist_node *ripe;
};

/* Not static per-CPU data: all modules share 8 KiB of that, which a few copies of kpool fill. */
static struct kpool_rcu_cpu __percpu *cpus;
static atomic_t nr_ripe;		/* CPUs that have things that have waited enough */
static atomic_t rounds;			/* the times that new things became ripe */
static struct kpool_job rcu_job;
static atomic_t runs_begun, runs_ended;	/* of @rcu_job */

static LLIST_HEAD(sleeping_calls);
static DEFINE_MUTEX(calls_lock);	/* held by whoever has taken calls off that list */
static struct kpool_job calls_job;

/* Make the call at @node, and return the next. */
static struct llist_node *call(struct llist_node *node)
{
	struct kpool_deferred *deferred = container_of(node, struct kpool_deferred, node);

	node = node->next;
	deferred->run(deferred);
	return node;
}

/* Free a batch of what is ripe on @cpu, whose lock is held. False if nothing was. */
static bool run_batch(struct kpool_rcu_cpu *cpu)
{
	/* The list is taken away, since on one CPU a trylock does not keep an interrupt out. */
	struct llist_node *node = xchg(&cpu->ripe, NULL);
	unsigned long freed = this_cpu_read(cpus->freed);
	unsigned int left = KPOOL_RIPE_BATCH;

	lockdep_assert_held(&cpu->lock);
	if (!node)
		return false;
	do
		node = call(node);
	while (node && --left && this_cpu_read(cpus->freed) - freed < KPOOL_RIPE_BYTES &&
	       !need_resched());
	if (node)
		WRITE_ONCE(cpu->ripe, node);
	else
		atomic_dec(&nr_ripe);
	return true;
}

static bool try_batch(struct kpool_rcu_cpu *cpu)
{
	bool freed;

	/* With one CPU, spinlock debugging takes a trylock that fails for a bug. */
	if (!READ_ONCE(cpu->ripe) || spin_is_locked(&cpu->lock))
		return false;
	if (!spin_trylock(&cpu->lock))
		return false;
	freed = run_batch(cpu);
	spin_unlock(&cpu->lock);
	return freed;
}

/* Free a few of the things that have waited enough, wherever kfree() may. False if none has. */
bool kpool_run_ripe(void)
{
	int id;

	for_each_cpu_wrap(id, cpu_possible_mask, raw_smp_processor_id()) {
		if (!atomic_read(&nr_ripe))
			break;
		if (try_batch(per_cpu_ptr(cpus, id)))
			return true;
	}
	return false;
}

/* Free all that is ripe now, or wait while others do. */
static void run_all_ripe(void)
{
	/* Pairs with run_rcu_job(): a round ends only when all of it has been freed. */
	int id, round = atomic_read_acquire(&rounds);

	for_each_possible_cpu(id) {
		struct kpool_rcu_cpu *cpu = per_cpu_ptr(cpus, id);
		bool more = true;

		while (more && atomic_read_acquire(&rounds) == round) {
			spin_lock(&cpu->lock);
			more = run_batch(cpu);
			spin_unlock(&cpu->lock);
			cond_resched();
		}
	}
}

/* Take all that waits, and if there is any, sleep for a grace period. */
static void wait_for_readers(void)
{
	unsigned long bytes = 0;
	bool some = false;
	int id;

	for_each_possible_cpu(id) {
		struct kpool_rcu_cpu *cpu = per_cpu_ptr(cpus, id);
		/* An estimate will do. */
		unsigned long added = data_race(READ_ONCE(cpu->bytes));

		cpu->taken = llist_del_all(&cpu->waiting);
		some |= !!cpu->taken;
		bytes += added - cpu->bytes_taken;
		cpu->bytes_taken = added;
	}
	if (bytes >= KPOOL_RCU_HURRY)
		synchronize_rcu_expedited();
	else if (some)
		synchronize_rcu();
}

static void run_rcu_job(void *unused)
{
	/* Fully ordered, so this run takes all that was added before a waiter read the count. */
	int id, run = atomic_inc_return(&runs_begun);

	wait_for_readers();
	run_all_ripe();
	/* Pairs with run_all_ripe(). */
	atomic_inc_return(&rounds);

	for_each_possible_cpu(id) {
		struct kpool_rcu_cpu *cpu = per_cpu_ptr(cpus, id);

		if (!cpu->taken)
			continue;
		atomic_inc(&nr_ripe);
		/* Pairs with the xchg() in run_batch(). */
		smp_store_release(&cpu->ripe, cpu->taken);
	}
	/* Fully ordered, as wake_up_var() requires; pairs with wait_for_rcu(). */
	atomic_xchg(&runs_ended, run);
	wake_up_var(&runs_ended);
	/* If more is waiting, its grace period comes first, and the next run finishes these. */
	if (!kpool_job_is_due(&rcu_job, KPOOL_NOW))
		run_all_ripe();
}

/*
 * Sleep until all that waits for a grace period now is freed. False if @timeout comes
 * first. A run that has outlasted one wait is waited for again only without a limit, so
 * that a grace period that never ends does not hold up every request.
 */
static bool wait_for_rcu(long timeout)
{
	static int overdue;
	/* Fully ordered; pairs with run_rcu_job(). */
	int run = atomic_fetch_add(0, &runs_begun) + 1, next = atomic_read(&runs_ended) + 1;

	if (READ_ONCE(overdue) == next && timeout != MAX_SCHEDULE_TIMEOUT)
		return false;
	mod_delayed_work(kpool_rcu_wq, &rcu_job.work, 0);
	if (!wait_var_event_timeout(&runs_ended, atomic_read_acquire(&runs_ended) - run >= 0,
				    timeout)) {
		WRITE_ONCE(overdue, next);
		return false;
	}
	run_all_ripe();
	return true;
}

/* Have @run called after a grace period, wherever kfree() may be, to free @bytes. Any context. */
void kpool_defer_rcu(struct kpool_deferred *deferred, kpool_deferred_fn *run, size_t bytes)
{
	size_t waiting = this_cpu_add_return(cpus->bytes, bytes);

	/* An estimate will do. A few frees are not worth a grace period until a tick has passed. */
	waiting -= data_race(raw_cpu_read(cpus->bytes_taken));
	deferred->run = run;
	/* This is fully ordered, so a run that is still due afterwards will find the call. */
	llist_add(&deferred->node, &raw_cpu_ptr(cpus)->waiting);
	kpool_job_remind(&rcu_job, waiting < KPOOL_RIPE_BYTES ? KPOOL_LATER : KPOOL_NOW);
}

/* Have @run called where it may sleep. It must not reclaim, or wait for a job. Any context. */
void kpool_defer(struct kpool_deferred *deferred, kpool_deferred_fn *run, int when)
{
	deferred->run = run;
	/* Fully ordered, as in kpool_defer_rcu(). */
	llist_add(&deferred->node, &sleeping_calls);
	kpool_job_remind(&calls_job, when);
}

/* Make kpool_defer()'s calls, or sleep until another task has. False if this task made none. */
bool kpool_run_deferred(void)
{
	struct llist_node *first, *node;

	guard(mutex)(&calls_lock);
	first = llist_del_all(&sleeping_calls);
	for (node = first; node; cond_resched())
		node = call(node);
	return first;
}

static void run_calls_job(void *unused)
{
	kpool_run_deferred();
}

/* The free of a block of @pool, or of a @small object, is about to be deferred. Any context. */
void kpool_defer_begin(struct kpool *pool, size_t bytes, bool small)
{
	if (unlikely(!READ_ONCE(pool->defers)))
		WRITE_ONCE(pool->defers, true);
	kpool_count(pool, KPOOL_DEFERRED, bytes);
	if (small)
		kpool_count(pool, KPOOL_DEFERRED_SMALL, bytes);
}

/* That free is done. It may have been the pool's last, so the caller made it within RCU. */
void kpool_defer_done(struct kpool *pool, size_t bytes, bool small)
{
	this_cpu_add(cpus->freed, bytes);
	if (small)
		kpool_count(pool, KPOOL_DEFERRED_SMALL, -bytes);
	if (unlikely(READ_ONCE(pool->handler_defers)))
		WRITE_ONCE(pool->handler_defers, false);
	/* Pairs with kpool_deferred_bytes(): what counts as freed is on its list, or uncharged. */
	smp_wmb();
	kpool_count(pool, KPOOL_DEFERRED_DONE, bytes);
}

/* Sleep until what @pool has deferred so far is freed. False if @timeout comes first. */
bool kpool_defer_wait(struct kpool *pool, long timeout)
{
	if (kpool_deferred_bytes(pool))
		kpool_run_deferred();
	if (!kpool_deferred_bytes(pool))
		return true;
	if (!wait_for_rcu(timeout))
		return false;
	/* A big object needs both, and if it is vmalloc's, its free defers once more. */
	if (kpool_run_deferred())
		kpool_run_deferred();
	return true;
}

int kpool_defer_init(void)
{
	int id;

	cpus = alloc_percpu(struct kpool_rcu_cpu);
	if (!cpus)
		return -ENOMEM;
	for_each_possible_cpu(id)
		spin_lock_init(&per_cpu_ptr(cpus, id)->lock);
	kpool_job_init(&rcu_job, kpool_rcu_wq, run_rcu_job, NULL);
	rcu_job.delay = 1;
	kpool_job_init(&calls_job, kpool_wq, run_calls_job, NULL);
	calls_job.delay = HZ / 10;
	return 0;
}

void kpool_defer_exit(void)
{
	wait_for_rcu(MAX_SCHEDULE_TIMEOUT);
	kpool_job_stop(&rcu_job);
	kpool_job_stop(&calls_job);
	kpool_run_deferred();
	free_percpu(cpus);
}
