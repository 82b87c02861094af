/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's half of the checks in conditions.sh. Commands run one at a time. */
#ifndef CONDITIONS_H
#define CONDITIONS_H

#undef pr_fmt
#define pr_fmt(fmt) "conditions: " fmt

#include "../common/common.h"

/* The pool named "conditions". */
extern struct kpool *pool;

void expect_empty(struct kpool *which);

/* Objects that are linked through their first bytes, and sealed against damage. */
struct link {
	struct link *next;
	unsigned long seal;
};

bool chain_add(struct link **chain, void *object);
unsigned long chain_grow(struct link **chain, unsigned long count, size_t size, gfp_t gfp);
void chain_free(struct link **chain);

/* Take every page that @gfp can get, and give them back. */
void ballast_take(struct list_head *pages, gfp_t gfp);
void ballast_drop(struct list_head *pages);

int hold_mixture(unsigned long count);
int hold_objects(unsigned long size);
int hold_billed_objects(unsigned long size);
int hold_arena(unsigned long size);
int hold_billed_arena(unsigned long size);
int hold_in_interrupts(unsigned long size);
int open_billed_pool(unsigned long flags);
int close_billed_pool(unsigned long unused);
int refuse_too_much(unsigned long size);
int let_go_of_held_pages(unsigned long count);
int let_go(unsigned long unused);
int run_out(unsigned long unused);
int evict_when_full(unsigned long size);
int shrink_when_full(unsigned long size);
int use_reserves(unsigned long size);
int expect_memory_on(unsigned long node);
int expect_memory_when_bound_to(unsigned long node);
int ask_for_this_node(unsigned long unused);
int pass_a_sleeper(unsigned long unused);
int copy_with_user(unsigned long unused);
int free_by_rcu(unsigned long count);
int pass_between_cpus(unsigned long count);
int fail_in_create(unsigned long flags);
int fail_in_cache_create(unsigned long flags);
int fail_in_mempool_create(unsigned long flags);
int fail_each(unsigned long flags);
int fail_all(unsigned long flags);

#endif /* CONDITIONS_H */
