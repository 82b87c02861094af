// SPDX-License-Identifier: GPL-2.0-only
/* How much memory waits for RCU while a task on each CPU allocates and frees without pause. */
#include "scale.h"

#include <linux/kthread.h>
#include <linux/vmstat.h>

#define FLOOD_GFP	(GFP_ATOMIC | __GFP_NOWARN)
#define TASKS		4
#define TURN_ROUNDS	128
#define TURN_NS		(100 * NSEC_PER_USEC)
/* Stop with this much free, or the OOM killer would take the script and its other verdicts. */
#define FLOOR_PAGES	(SZ_64M / PAGE_SIZE)

enum { FREE_RCU, TYPESAFE, KFREE_RCU };

struct object {
	struct rcu_head rcu;
	char data[200 - sizeof(struct rcu_head)];
};

struct flood {
	unsigned int variant;
	unsigned long rounds;	/* for each task */
	struct kpool *pool;
	struct kpool_cache *cache;
};

struct flooder {
	const struct flood *flood;
	struct completion done;
	struct hrtimer turn;
	unsigned long nulls;
	unsigned long fewest_free_pages;
};

static unsigned long pages_free(void)
{
	return global_zone_page_state(NR_FREE_PAGES);
}

static bool alloc_and_free(const struct flood *flood)
{
	struct object *object;

	switch (flood->variant) {
	case FREE_RCU:
		object = kpool_alloc(flood->pool, sizeof(*object), FLOOD_GFP);
		kpool_free_rcu(object, rcu);
		return object;
	case TYPESAFE:
		/* An accounted object has a block of its own, which must wait for RCU. */
		object = kpool_cache_alloc(flood->cache, FLOOD_GFP | __GFP_ACCOUNT);
		if (!object)
			return false;
		kpool_cache_free(flood->cache, object);
		return true;
	default:
		object = kmalloc(sizeof(*object), FLOOD_GFP);
		if (!object)
			return false;
		kfree_rcu(object, rcu);
		return true;
	}
}

/*
 * Under -icount the CPUs take turns, each until a timer or a cpu_relax(). With only
 * the tick, a CPU stands still for many milliseconds, and holds up every grace period.
 * So the flooders end their own turns, and this timer ends those of kpool's workers.
 */
static enum hrtimer_restart end_turn(struct hrtimer *timer)
{
	hrtimer_forward_now(timer, TURN_NS);
	return HRTIMER_RESTART;
}

static int run_flooder(void *data)
{
	struct flooder *self = data;
	unsigned long i;

	bill_root_cgroup(true);
	hrtimer_start(&self->turn, TURN_NS, HRTIMER_MODE_REL_PINNED_HARD);
	for (i = 0; i < self->flood->rounds && self->fewest_free_pages > FLOOR_PAGES; i++) {
		self->nulls += !alloc_and_free(self->flood);
		self->fewest_free_pages = min(self->fewest_free_pages, pages_free());
		cond_resched();
		if (i % TURN_ROUNDS == 0)
			cpu_relax();
	}
	hrtimer_cancel(&self->turn);
	kthread_complete_and_exit(&self->done, 0);
}

static int start_flooder(struct flooder *flooder, const struct flood *flood, unsigned int cpu)
{
	struct task_struct *task = kthread_create(run_flooder, flooder, "scale_flood/%u", cpu);

	if (IS_ERR(task))
		return PTR_ERR(task);
	*flooder = (struct flooder){ .flood = flood, .fewest_free_pages = ULONG_MAX };
	init_completion(&flooder->done);
	hrtimer_setup(&flooder->turn, end_turn, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	kthread_bind(task, cpu);
	wake_up_process(task);
	return 0;
}

static int run_flood(const struct flood *flood)
{
	unsigned long nulls = 0, before = pages_free(), fewest = before;
	static struct flooder flooders[TASKS];	/* not on the stack, as they have timers */
	unsigned int i, started;
	int err = 0;

	for (started = 0; started < TASKS; started++) {
		err = start_flooder(&flooders[started], flood,
				    cpumask_nth(started, cpu_online_mask));
		if (err)
			break;
	}
	for (i = 0; i < started; i++) {
		wait_for_completion(&flooders[i].done);
		nulls += flooders[i].nulls;
		fewest = min(fewest, flooders[i].fewest_free_pages);
	}
	/* kmalloc has no peak of its own, so the fall in free memory is given as well. */
	report("nulls %lu peak_KiB %llu machine_KiB %lu", nulls,
	       stats_of(flood->pool).bytes_peak / SZ_1K, (before - fewest) * (PAGE_SIZE / SZ_1K));
	return err ?: fewest > FLOOR_PAGES ? 0 : -ENOMEM;
}

/* Allocate and free @count objects in all. */
static int measure_flood(unsigned int variant, unsigned long count)
{
	struct kpool_cache_options options = { .flags = KPOOL_TYPESAFE_BY_RCU };
	struct flood flood = { .variant = variant, .rounds = count / TASKS };
	int err;

	if (num_online_cpus() < TASKS)
		return -ENODEV;
	flood.pool = kpool_create("flood", NULL);
	if (IS_ERR(flood.pool))
		return PTR_ERR(flood.pool);
	if (variant == TYPESAFE)
		flood.cache = kpool_cache_create(flood.pool, "typesafe", sizeof(struct object),
						 &options);
	err = PTR_ERR_OR_ZERO(flood.cache) ?: run_flood(&flood);
	kpool_destroy(flood.pool);
	return err;
}

const struct subject flood_subject = {
	"flood", measure_flood, { "free_rcu", "typesafe", "kfree_rcu" }
};
