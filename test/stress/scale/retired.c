// SPDX-License-Identifier: GPL-2.0-only
/* What pools that were destroyed with an object live add to later destroys and creates. */
#include "scale.h"

#include <linux/kthread.h>

#define SAMPLES		5	/* calls in a mean */

struct object {
	struct rcu_head rcu;
};

struct retiree {
	struct kpool *pool;
	void *leftover;
	struct meter destroy;
};

static void free_one_by_rcu(struct kpool *pool)
{
	struct object *object = kpool_alloc(pool, sizeof(*object), GFP_KERNEL | __GFP_NOFAIL);

	kpool_free_rcu(object, rcu);
}

/* Several frees to a grace period, so that some are always waiting. */
static int keep_freeing(void *pool)
{
	while (!kthread_should_stop()) {
		free_one_by_rcu(pool);
		usleep_range(2000, 2100);
	}
	return 0;
}

static int create_unrelated(struct meter *meter)
{
	struct kpool *pool;

	meter_start(meter);
	pool = kpool_create("unrelated", NULL);
	meter_stop(meter);
	kpool_destroy(pool);
	return PTR_ERR_OR_ZERO(pool);
}

/* Instructions are the caller's own, since the task that frees runs whenever it sleeps. */
static int retire(struct retiree *retirees, unsigned long count)
{
	unsigned long i, n, deadline = deadline_in(20);
	struct meter destroys = {}, creates = {};
	int err = 0;

	for (n = 0; n < count && (n < SAMPLES || time_is_after_jiffies(deadline)); n++) {
		free_one_by_rcu(retirees[n].pool);
		meter_start(&retirees[n].destroy);
		kpool_destroy(retirees[n].pool);
		meter_stop(&retirees[n].destroy);
		retirees[n].pool = NULL;
	}
	for (i = n - SAMPLES; !err && i < n; i++) {
		destroys.own += retirees[i].destroy.own;
		destroys.elapsed += retirees[i].destroy.elapsed;
		err = create_unrelated(&creates);
	}
	if (err)
		return err;
	report("reached %lu destroy %llu destroy_us %llu create %llu create_us %llu", n,
	       mean(destroys.own, SAMPLES), mean(destroys.elapsed, SAMPLES * NSEC_PER_USEC),
	       mean(creates.own, SAMPLES), mean(creates.elapsed, SAMPLES * NSEC_PER_USEC));
	return n < count ? -ETIME : 0;
}

static int populate(struct retiree *retirees, unsigned long count)
{
	char name[32];
	unsigned long i;

	for (i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "retiree%lu", i);
		retirees[i].pool = kpool_create(name, NULL);
		if (IS_ERR(retirees[i].pool))
			return PTR_ERR(retirees[i].pool);
		retirees[i].leftover = kpool_alloc(retirees[i].pool, 64, GFP_KERNEL);
		if (!retirees[i].leftover)
			return -ENOMEM;
	}
	return 0;
}

/* Retire @count pools. The figures are for the last destroys, and for creates after them. */
static int measure_retired(unsigned int variant, unsigned long count)
{
	struct retiree *retirees;
	struct task_struct *task;
	struct kpool *busy;
	unsigned long i;
	int err;

	if (count < SAMPLES)
		return -EINVAL;
	retirees = kvcalloc(count, sizeof(*retirees), GFP_KERNEL);
	if (!retirees)
		return -ENOMEM;
	busy = kpool_create("busy", NULL);
	err = PTR_ERR_OR_ZERO(busy) ?: populate(retirees, count);
	if (err)
		goto out;

	task = kthread_run(keep_freeing, busy, "scale_retired");
	err = PTR_ERR_OR_ZERO(task) ?: retire(retirees, count);
	if (!IS_ERR(task))
		kthread_stop(task);
out:
	for (i = 0; i < count; i++) {
		kpool_free(retirees[i].leftover);
		kpool_destroy(retirees[i].pool);
	}
	kpool_destroy(busy);
	kvfree(retirees);
	return err;
}

const struct subject retired_subject = { "retired", measure_retired, { "pools" } };
