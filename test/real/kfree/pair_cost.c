// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times a kmalloc() and its kfree(), with the loop around them, and leaves the results in its
 * parameters. Under -icount a cycle is an instruction.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timex.h>

#define PAIRS	1000
#define ROUNDS	5
#define SIZE	56

static unsigned long constant = ULONG_MAX, variable = ULONG_MAX;
module_param(constant, ulong, 0444);
module_param(variable, ulong, 0444);

static __always_inline unsigned long time_pairs(size_t size)
{
	cycles_t start = get_cycles();
	int i;

	for (i = PAIRS; i; i--) {
		u8 *object = kmalloc(size, GFP_KERNEL);

		if (likely(object))
			WRITE_ONCE(*object, 1);
		kfree(object);
	}
	return DIV_ROUND_CLOSEST((unsigned long)(get_cycles() - start), PAIRS);
}

static noinline void time_both(void)
{
	size_t size = SIZE;

	OPTIMIZER_HIDE_VAR(size);
	constant = min(constant, time_pairs(SIZE));
	variable = min(variable, time_pairs(size));
}

static int __init pair_cost_init(void)
{
	int round;

	for (round = 0; round < ROUNDS; round++)
		time_both();
	return 0;
}
module_init(pair_cost_init);

static void __exit pair_cost_exit(void) {}
module_exit(pair_cost_exit);

MODULE_DESCRIPTION("The cost of a kmalloc() and its kfree()");
MODULE_LICENSE("GPL");
