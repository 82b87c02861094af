// SPDX-License-Identifier: GPL-2.0-only
/*
 * A GFP_KERNEL caller is put to sleep in the middle of a refill, by a shrinker
 * that its direct reclaim calls. Others then refill that class on that CPU.
 */
#include "conditions.h"

#include <linux/completion.h>
#include <linux/kthread.h>

#include "compat.h"

#define SIZE		512
#define CPU		0
/* Only a failing run waits this long. */
#define PATIENCE	(30 * HZ)

static struct task_struct *sleeper;
static DECLARE_COMPLETION(asleep);
static DECLARE_COMPLETION(passed);
static DECLARE_COMPLETION(finished);

static unsigned long trap(struct shrinker *shrinker, struct shrink_control *sc)
{
	if (current == READ_ONCE(sleeper) && !completion_done(&asleep)) {
		complete_all(&asleep);
		expect(wait_for_completion_timeout(&passed, PATIENCE));
	}
	return 0;
}

static int sleep_in_refill(void *chain)
{
	while (!completion_done(&asleep) &&
	       expect(chain_grow(chain, 1, SIZE, GFP_KERNEL | __GFP_RETRY_MAYFAIL)))
		;
	kthread_complete_and_exit(&finished, 0);
}

static long pass(void *chain)
{
	expect(chain_grow(chain, 1000, SIZE, GFP_NOFS) == 1000);
	expect(chain_grow(chain, 1000, SIZE, GFP_ATOMIC) == 1000);
	return 0;
}

int pass_a_sleeper(unsigned long unused)
{
	struct shrinker *shrinker = kpool_shrinker_new(trap, trap, 1, "trap", NULL);
	struct link *slow = NULL, *quick = NULL;
	struct task_struct *task;
	LIST_HEAD(ballast);

	if (!shrinker)
		return -ENOMEM;
	reinit_completion(&asleep);
	reinit_completion(&passed);
	task = kthread_create(sleep_in_refill, &slow, "sleeper");
	if (expect(!IS_ERR(task))) {
		WRITE_ONCE(sleeper, task);
		kthread_bind(task, CPU);
		ballast_take(&ballast, GFP_NOWAIT);
		wake_up_process(task);
		expect(wait_for_completion_timeout(&asleep, PATIENCE));
		ballast_drop(&ballast);

		work_on_cpu(CPU, pass, &quick);
		complete(&passed);
		wait_for_completion(&finished);
	}
	kpool_shrinker_delete(shrinker);
	chain_free(&slow);
	chain_free(&quick);
	expect_empty(pool);
	return verdict();
}
