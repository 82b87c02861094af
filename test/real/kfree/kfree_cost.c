// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times kfree() in a module that knows nothing of kpool, and leaves the result in its parameters.
 * Under -icount a cycle is an instruction.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timex.h>

#define ADDRESSES 4096
#define SIZE 64

static unsigned long mean, worst;
module_param(mean, ulong, 0444);
module_param(worst, ulong, 0444);

static void *held[ADDRESSES];

/* An object that is freed at once takes the slab allocator's fast path, whatever came before. */
static unsigned long time_kfree(void)
{
	unsigned long flags;
	cycles_t start, end;
	void *object;

	local_irq_save(flags);
	object = kmalloc(SIZE, GFP_ATOMIC);
	start = get_cycles();
	kfree(object);
	end = get_cycles();
	local_irq_restore(flags);
	return end - start;
}

static int __init kfree_cost_init(void)
{
	unsigned long total = 0;
	int i;

	for (i = 0; i < ADDRESSES; i++) {
		unsigned long cost = time_kfree();

		total += cost;
		worst = max(worst, cost);
		/* Take that address, so that the next round gets another. */
		held[i] = kmalloc(SIZE, GFP_KERNEL);
	}
	mean = DIV_ROUND_CLOSEST(total, ADDRESSES);

	for (i = 0; i < ADDRESSES; i++)
		kfree(held[i]);
	return 0;
}

static void __exit kfree_cost_exit(void)
{
}

module_init(kfree_cost_init);
module_exit(kfree_cost_exit);

MODULE_DESCRIPTION("The cost of a kfree() that is none of kpool's business");
MODULE_LICENSE("GPL");
