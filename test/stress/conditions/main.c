// SPDX-License-Identifier: GPL-2.0-only
/* /proc/kpool_conditions, and what its commands share. */
#include "conditions.h"

#include <linux/module.h>

#include "check/invariants.h"

struct kpool *pool;

/* Nothing is live or damaged, and a shrink leaves nothing. */
void expect_empty(struct kpool *which)
{
	expect(!kpool_check(which));
	expect_drained(which);
}

static unsigned long seal(const struct link *link)
{
	return (unsigned long)link + ~(unsigned long)link->next * 3;
}

/* False if @object is NULL. */
bool chain_add(struct link **chain, void *object)
{
	struct link *link = object;

	if (!link)
		return false;
	link->next = *chain;
	link->seal = seal(link);
	*chain = link;
	return true;
}

/* Stops at the first NULL, and returns how many it added. */
unsigned long chain_grow(struct link **chain, unsigned long count, size_t size, gfp_t gfp)
{
	unsigned long done = 0;

	while (done < count && chain_add(chain, kpool_alloc(pool, size, gfp)))
		if (!(++done % 1024))
			cond_resched();
	return done;
}

void chain_free(struct link **chain)
{
	unsigned long done = 0;
	struct link *link;

	while ((link = *chain) && expect(link->seal == seal(link))) {
		*chain = link->next;
		kpool_free(link);
		if (!(++done % 1024))
			cond_resched();
	}
}

static int check(unsigned long unused)
{
	expect(!kpool_check(pool));
	return verdict();
}

static const struct command commands[] = {
	{ "check", check },
	{ "hold_mixture", hold_mixture },
	{ "hold_objects", hold_objects },
	{ "hold_billed_objects", hold_billed_objects },
	{ "hold_arena", hold_arena },
	{ "hold_billed_arena", hold_billed_arena },
	{ "hold_in_interrupts", hold_in_interrupts },
	{ "open_billed_pool", open_billed_pool },
	{ "close_billed_pool", close_billed_pool },
	{ "refuse_too_much", refuse_too_much },
	{ "let_go_of_held_pages", let_go_of_held_pages },
	{ "let_go", let_go },
	{ "run_out", run_out },
	{ "evict_when_full", evict_when_full },
	{ "shrink_when_full", shrink_when_full },
	{ "use_reserves", use_reserves },
	{ "expect_memory_on", expect_memory_on },
	{ "expect_memory_when_bound_to", expect_memory_when_bound_to },
	{ "ask_for_this_node", ask_for_this_node },
	{ "pass_a_sleeper", pass_a_sleeper },
	{ "copy_with_user", copy_with_user },
	{ "free_by_rcu", free_by_rcu },
	{ "pass_between_cpus", pass_between_cpus },
#ifdef CONFIG_FAULT_INJECTION
	{ "fail_in_create", fail_in_create },
	{ "fail_in_cache_create", fail_in_cache_create },
	{ "fail_in_mempool_create", fail_in_mempool_create },
	{ "fail_each", fail_each },
	{ "fail_all", fail_all },
#endif
	{}
};

static int __init conditions_init(void)
{
	pool = kpool_create("conditions", NULL);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	if (!control_open(commands, NULL))
		return 0;
	kpool_destroy(pool);
	return -ENOMEM;
}
module_init(conditions_init);

static void __exit conditions_exit(void)
{
	control_close();
	close_billed_pool(0);
	let_go(0);
	rcu_barrier();
	kpool_destroy(pool);
}
module_exit(conditions_exit);

MODULE_DESCRIPTION("Put kpool under the conditions of a machine in production");
MODULE_LICENSE("GPL");
