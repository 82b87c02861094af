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
#include "block/defer.h"

/* The most things that one hold of a CPU's lock frees. It is more than a refill's batch. */
#define KPOOL_RIPE_BATCH	64
/* A grace period that so many bytes wait for is worth expediting. */
#define KPOOL_RCU_HURRY		SZ_4M

struct kpool_rcu_cpu {
	struct llist_head waiting;
	unsigned long bytes;		/* ever added; only its CPU writes this */
	unsigned long bytes_taken;	/* the job's, as is @taken */
	struct llist_node *taken;	/* what waits for the present grace period */
	spinlock_t lock;		/* held while freeing from @ripe; helpers only try it */
	struct llist_node *ripe;
};

struct kpool_rcu_queue kpool_rcu_calls;

static LLIST_HEAD(sleeping_calls);
static DEFINE_MUTEX(calls_lock);	/* held by whoever has taken calls off that list */
static struct kpool_job calls_job;

/* Free a batch of what is ripe on @cpu, whose lock is held. False if nothing was. */
static bool free_ripe(struct kpool_rcu_queue *queue, struct kpool_rcu_cpu *cpu)
{
	/* The list is taken away, since on one CPU a trylock does not keep an interrupt out. */
	struct llist_node *next, *node = xchg(&cpu->ripe, NULL);
	unsigned int left = KPOOL_RIPE_BATCH;
	size_t bytes = 0;

	if (!node)
		return false;
	do {
		next = node->next;
		bytes += queue->free(node);
		node = next;
	} while (node && --left && bytes < KPOOL_RIPE_BYTES && !need_resched());
	if (node)
		WRITE_ONCE(cpu->ripe, node);
	else
		atomic_dec(&queue->nr_ripe);
	return true;
}

bool __kpool_rcu_queue_help(struct kpool_rcu_queue *queue)
{
	bool freed;
	int id;

	for_each_cpu_wrap(id, cpu_possible_mask, raw_smp_processor_id()) {
		struct kpool_rcu_cpu *cpu = per_cpu_ptr(queue->cpus, id);

		/* With one CPU, spinlock debugging takes a trylock that fails for a bug. */
		if (!READ_ONCE(cpu->ripe) || spin_is_locked(&cpu->lock) ||
		    !spin_trylock(&cpu->lock))
			continue;
		freed = free_ripe(queue, cpu);
		spin_unlock(&cpu->lock);
		if (freed)
			return true;
	}
	return false;
}

/* Free all that is ripe now, or wait while others do. */
static void free_all_ripe(struct kpool_rcu_queue *queue)
{
	/* Pairs with rcu_queue_job(): a round ends only when all of it has been freed. */
	int round = atomic_read_acquire(&queue->round);
	bool freed;
	int id;

	for_each_possible_cpu(id) {
		struct kpool_rcu_cpu *cpu = per_cpu_ptr(queue->cpus, id);

		do {
			if (atomic_read_acquire(&queue->round) != round)
				return;
			spin_lock(&cpu->lock);
			freed = free_ripe(queue, cpu);
			spin_unlock(&cpu->lock);
			cond_resched();
		} while (freed);
	}
}

/* Take all that waits, and if there is any, sleep for a grace period. */
static void wait_for_readers(struct kpool_rcu_queue *queue)
{
	unsigned long bytes = 0;
	bool some = false;
	int id;

	for_each_possible_cpu(id) {
		struct kpool_rcu_cpu *cpu = per_cpu_ptr(queue->cpus, id);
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

static void rcu_queue_job(void *data)
{
	struct kpool_rcu_queue *queue = data;
	int id;

	wait_for_readers(queue);
	free_all_ripe(queue);
	/* Pairs with free_all_ripe(). */
	atomic_inc_return(&queue->round);

	for_each_possible_cpu(id) {
		struct kpool_rcu_cpu *cpu = per_cpu_ptr(queue->cpus, id);

		if (!cpu->taken)
			continue;
		atomic_inc(&queue->nr_ripe);
		/* Pairs with the xchg() in free_ripe(). */
		smp_store_release(&cpu->ripe, cpu->taken);
	}
	/* If more is waiting, its grace period comes first, and the next run finishes these. */
	if (!kpool_job_is_due(&queue->job, KPOOL_NOW))
		free_all_ripe(queue);
}

/* Have @node, which stands for @bytes, freed after a grace period. Any context. */
void kpool_rcu_queue_add(struct kpool_rcu_queue *queue, struct llist_node *node, size_t bytes)
{
	this_cpu_add(queue->cpus->bytes, bytes);
	/* This is fully ordered, so a run that is still due afterwards will find @node. */
	llist_add(node, &raw_cpu_ptr(queue->cpus)->waiting);
	kpool_job_remind(&queue->job, KPOOL_NOW);
}

/* Sleep until all that has been added so far is freed. False if @timeout comes first. */
bool kpool_rcu_queue_wait(struct kpool_rcu_queue *queue, long timeout)
{
	kpool_job_ask(&queue->job, KPOOL_NOW);
	if (!kpool_job_wait(&queue->job, timeout))
		return false;
	free_all_ripe(queue);
	return true;
}

int kpool_rcu_queue_init(struct kpool_rcu_queue *queue, size_t (*free)(struct llist_node *node))
{
	int id;

	/* Not static: all modules' static per-CPU variables share 8 KiB, which few copies fill. */
	queue->cpus = alloc_percpu(struct kpool_rcu_cpu);
	if (!queue->cpus)
		return -ENOMEM;
	for_each_possible_cpu(id)
		spin_lock_init(&per_cpu_ptr(queue->cpus, id)->lock);
	queue->free = free;
	kpool_job_init(&queue->job, kpool_rcu_wq, rcu_queue_job, queue);
	return 0;
}

void kpool_rcu_queue_exit(struct kpool_rcu_queue *queue)
{
	kpool_rcu_queue_wait(queue, MAX_SCHEDULE_TIMEOUT);
	kpool_job_stop(&queue->job);
	free_percpu(queue->cpus);
}

/* A call does not tell what it has freed, and may have been a whole block. */
static size_t call(struct llist_node *node)
{
	struct kpool_deferred *deferred = container_of(node, struct kpool_deferred, node);

	deferred->run(deferred);
	return KPOOL_RIPE_BYTES / 4;
}

/* Have @run called after a grace period, wherever kfree() may be, to free @bytes. Any context. */
void kpool_defer_rcu(struct kpool_deferred *deferred, kpool_deferred_fn *run, size_t bytes)
{
	deferred->run = run;
	kpool_rcu_queue_add(&kpool_rcu_calls, &deferred->node, bytes);
}

/* Have @run called where it may sleep. It must not reclaim, or wait for a job. Any context. */
void kpool_defer(struct kpool_deferred *deferred, kpool_deferred_fn *run, int when)
{
	deferred->run = run;
	/* Fully ordered, as in kpool_rcu_queue_add(). */
	llist_add(&deferred->node, &sleeping_calls);
	kpool_job_remind(&calls_job, when);
}

/*
 * Make the calls that kpool_defer() has listed, or sleep until another task has.
 * Returns whether this task made any.
 */
bool kpool_run_deferred(void)
{
	struct llist_node *first, *node, *next;

	guard(mutex)(&calls_lock);
	first = llist_del_all(&sleeping_calls);
	llist_for_each_safe(node, next, first) {
		call(node);
		cond_resched();
	}
	return first;
}

static void run_calls(void *unused)
{
	kpool_run_deferred();
}

/* Sleep until the blocks that @pool has deferred so far are freed. False after @timeout. */
bool kpool_defer_wait(struct kpool *pool, long timeout)
{
	if (kpool_deferred(pool))
		kpool_run_deferred();
	if (!kpool_deferred(pool))
		return true;
	if (!kpool_rcu_queue_wait(&kpool_rcu_calls, timeout))
		return false;
	kpool_run_deferred();	/* for those that needed both */
	return true;
}

int kpool_defer_init(void)
{
	kpool_job_init(&calls_job, kpool_wq, run_calls, NULL);
	calls_job.delay = HZ / 10;
	return kpool_rcu_queue_init(&kpool_rcu_calls, call);
}

void kpool_defer_exit(void)
{
	kpool_rcu_queue_exit(&kpool_rcu_calls);
	kpool_job_stop(&calls_job);
	kpool_run_deferred();
}
