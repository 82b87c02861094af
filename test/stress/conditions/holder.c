// SPDX-License-Identifier: GPL-2.0-only
/* Memory that stays allocated while the script looks at the pool, a CPU or a cgroup. */
#include "conditions.h"

#include <linux/irq_work.h>

#define HELD_BYTES	SZ_4M

static struct link *held;
static struct kpool_arena arena;

static void fill_arena(size_t bytes, size_t size, gfp_t gfp)
{
	size_t done;

	if (!kpool_arena_usage(&arena))
		kpool_arena_init(&arena, pool);
	for (done = 0; done < bytes; done += size)
		expect(kpool_arena_alloc(&arena, size, gfp));
}

/* Hold @count objects of many classes, and leave as many again in this CPU's lists. */
int hold_mixture(unsigned long count)
{
	struct link *cached = NULL;
	unsigned long i;

	for (i = 0; i < 2 * count; i++)
		expect(chain_grow(i % 2 ? &held : &cached, 1, 16 + i / 2 * 40 % 1000, GFP_KERNEL));
	chain_free(&cached);
	fill_arena(4 * PAGE_SIZE, 100, GFP_KERNEL);
	return verdict();
}

static int hold(size_t size, gfp_t gfp)
{
	unsigned long count = DIV_ROUND_UP(HELD_BYTES, size ?: 1);

	if (size < sizeof(struct link))
		return -EINVAL;
	expect(chain_grow(&held, count, size, gfp) == count);
	return verdict();
}

int hold_objects(unsigned long size)
{
	return hold(size, GFP_KERNEL);
}

int hold_billed_objects(unsigned long size)
{
	return hold(size, GFP_KERNEL_ACCOUNT);
}

static size_t interrupt_size;

static void hold_one(struct irq_work *work)
{
	expect(in_hardirq() && chain_grow(&held, 1, interrupt_size, GFP_ATOMIC));
}

int hold_in_interrupts(unsigned long size)
{
	struct irq_work work;
	size_t done;

	if (size < sizeof(struct link))
		return -EINVAL;
	init_irq_work(&work, hold_one);
	interrupt_size = size;
	for (done = 0; done < HELD_BYTES; done += size) {
		irq_work_queue(&work);
		irq_work_sync(&work);
	}
	return verdict();
}

static int hold_in_arena(size_t size, gfp_t gfp)
{
	if (!size)
		return -EINVAL;
	fill_arena(HELD_BYTES, size, gfp);
	return verdict();
}

int hold_arena(unsigned long size)
{
	return hold_in_arena(size, GFP_KERNEL);
}

int hold_billed_arena(unsigned long size)
{
	return hold_in_arena(size, GFP_KERNEL_ACCOUNT);
}

int let_go(unsigned long unused)
{
	chain_free(&held);
	if (kpool_arena_usage(&arena))
		kpool_arena_destroy(&arena);
	return verdict();
}

/* Let go, and shrink the pool, while someone else has a reference to each object's page. */
int let_go_of_held_pages(unsigned long count)
{
	struct page **pages = kcalloc(count, sizeof(*pages), GFP_KERNEL);
	struct link *link;
	unsigned long n = 0;

	if (!pages)
		return -ENOMEM;
	for (link = held; link && n < count; link = link->next) {
		pages[n] = virt_to_page(link);
		page_ref_inc(pages[n++]);
	}
	let_go(0);
	kpool_shrink(pool);
	while (n)
		put_page(pages[--n]);
	kfree(pages);
	return verdict();
}

/* The pool named "conditions", while the commands use one named "billed" in its place. */
static struct kpool *ordinary;

int open_billed_pool(unsigned long flags)
{
	struct kpool_options options = { .flags = KPOOL_ACCOUNT | flags };
	struct kpool *billed = ordinary ? ERR_PTR(-EBUSY) : kpool_create("billed", &options);

	if (IS_ERR(billed))
		return PTR_ERR(billed);
	ordinary = pool;
	pool = billed;
	return 0;
}

int close_billed_pool(unsigned long unused)
{
	if (!ordinary)
		return -ENOENT;
	let_go(0);
	expect_empty(pool);
	kpool_destroy(pool);
	pool = ordinary;
	ordinary = NULL;
	return verdict();
}
