// SPDX-License-Identifier: GPL-2.0-only
/* What a served module's calls do with the memory itself. guest/served.sh has the figures. */
#include <linux/delay.h>
#include <linux/hash.h>

#include "allocators.h"

#define SIZE	100
#define WHOLE	128	/* the size of its cache */
#define BYTE	0xa7

/* All from one call site, so that a kernel with random caches picks one. */
static noinline void *take(size_t size, gfp_t gfp)
{
	return opaque_ptr(served_allocator.alloc(NULL, size, gfp));
}

static void give(const void *p)
{
	served_allocator.free(p);
}

/* A dirty object, for which this CPU's list has room. */
static void *take_dirty(struct kunit *test)
{
	void *p;

	give(take(SIZE, GFP_KERNEL));
	p = take(WHOLE, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, p);
	return memset(p, BYTE, WHOLE);
}

/* Whether the list, and not the kernel, takes @p back. This frees it. The timer may interfere. */
static bool is_kept(void *p)
{
	void *plain, *served;

	give(p);
	plain = opaque_ptr(kmalloc(SIZE, GFP_KERNEL));
	served = take(SIZE, GFP_KERNEL);
	kfree(plain);
	give(served);
	return plain != p && served == p;
}

/* The free object @p has a link, at its start or in its middle. */
static bool is_wiped(const void *p)
{
	return all_bytes(p + 8, 0, 48) && all_bytes(p + WHOLE - 48, 0, 48);
}

static void need_lists(struct kunit *test)
{
	if (SHADOWED_KERNEL || IS_ENABLED(CONFIG_KCSAN) || IS_ENABLED(CONFIG_DEBUG_KMEMLEAK))
		kunit_skip(test, "this kernel's checkers see every call");
}

static void freed_object_is_handed_out_again(struct kunit *test)
{
	unsigned int tries = 250;

	need_lists(test);
	/* Nothing is served until the last suite's debug pools have been released. */
	while (--tries && !is_kept(take_dirty(test)))
		msleep(20);
	KUNIT_EXPECT_GT(test, tries, 0U);
}

static void zeroing_covers_the_whole_object(struct kunit *test)
{
	void *p;

	need_lists(test);
	give(take_dirty(test));
	p = take(SIZE, GFP_KERNEL | __GFP_ZERO);
	KUNIT_EXPECT_TRUE(test, all_bytes(p, 0, WHOLE));
	give(p);
}

static void init_on_alloc_and_init_on_free_hold(struct kunit *test)
{
	void *p;

	need_lists(test);
	if (!want_init_on_alloc(0) && !want_init_on_free())
		kunit_skip(test, "both are off");
	p = take_dirty(test);
	give(p);
	if (want_init_on_free())
		KUNIT_EXPECT_TRUE(test, is_wiped(p));
	p = take(SIZE, GFP_KERNEL);
	KUNIT_EXPECT_TRUE(test, all_bytes(p, 0, WHOLE));
	give(p);
}

static void served_kvfree_sensitive_wipes(struct kunit *test)
{
	void *p;

	need_lists(test);
	p = take_dirty(test);
	served_kvfree_sensitive(p, WHOLE);
	KUNIT_EXPECT_TRUE(test, is_wiped(p));
}

static void free_and_try_to_reuse(void *p)
{
	void *others[8];
	unsigned int i;

	served_kfree_rcu_mightsleep(p);
	for (i = 0; i < ARRAY_SIZE(others); i++)
		others[i] = take(SIZE, GFP_KERNEL | __GFP_ZERO);
	for (i = 0; i < ARRAY_SIZE(others); i++)
		give(others[i]);
}

struct reader {
	void *object;
	bool intact;
};

static void free_and_look(void *data)
{
	struct reader *reader = data;

	free_and_try_to_reuse(reader->object);
	reader->intact = all_bytes(reader->object, BYTE, WHOLE);
}

/* The call may wait for the grace period itself, or leave that to the kernel's worker. */
static void served_kfree_rcu_mightsleep_waits_for_readers(struct kunit *test)
{
	struct reader reader = {};

	need_lists(test);
	reader.object = take_dirty(test);
	if (run_during_a_reader(test, free_and_look, &reader))
		KUNIT_EXPECT_TRUE(test, reader.intact);
}

static void object_of_another_node_is_not_kept(struct kunit *test)
{
	int node = next_node_in(numa_mem_id(), node_states[N_MEMORY]);
	void *remote, *p;

	need_lists(test);
	if (node == numa_mem_id())
		kunit_skip(test, "there is one node");
	p = take_dirty(test);
	remote = served_allocator.alloc_node(NULL, SIZE, GFP_KERNEL | __GFP_THISNODE, node);
	KUNIT_EXPECT_TRUE(test, remote && !is_local(remote));
	give(remote);
	give(p);
	p = take(SIZE, GFP_KERNEL);
	remote = take(SIZE, GFP_KERNEL);
	KUNIT_EXPECT_TRUE(test, is_local(p) && is_local(remote));
	give(remote);
	give(p);
}

#define SLOTS	64

/* Objects that pass between threads. Each starts with its size, and is filled from that. */
struct exchange {
	size_t *slots[SLOTS];
	atomic_t turns, damaged;
};

static void check_and_free(struct exchange *exchange, size_t *object, bool by_kernel)
{
	if (object && !filled(object + 1, *object - sizeof(*object), *object))
		atomic_inc(&exchange->damaged);
	if (by_kernel)
		kfree(object);
	else
		give(object);
}

static void take_turns(void *data)
{
	struct exchange *exchange = data;
	unsigned int i;

	for (i = 0; i < 20; i++) {
		u32 draw = hash_32(atomic_inc_return(&exchange->turns), 32);
		size_t size = 16 + (draw >> 24), *object = take(size, GFP_ATOMIC);

		if (object) {
			*object = size;
			fill(object + 1, size - sizeof(*object), size);
		}
		object = xchg(&exchange->slots[(draw >> 8) % SLOTS], object);
		check_and_free(exchange, object, !(draw >> 16 & 7));
	}
}

/* One thread starts the interrupts. It is long enough for the timer to drain the lists. */
static void take_turns_in_every_context(void *data, unsigned int id)
{
	unsigned long end = jiffies + VOLUME(4 * HZ, HZ / 2);
	unsigned int i;

	for (i = 0; time_before(jiffies, end); i++) {
		run_in(id ? IN_TASK : i % NR_CONTEXTS, take_turns, data);
		cond_resched();
	}
}

static void threads_and_interrupts_never_share_an_object(struct kunit *test)
{
	struct exchange *exchange = scratch(test, sizeof(*exchange));
	unsigned int i;

	race(test, take_turns_in_every_context, exchange);
	for (i = 0; i < SLOTS; i++)
		check_and_free(exchange, exchange->slots[i], false);
	KUNIT_EXPECT_EQ(test, atomic_read(&exchange->damaged), 0);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: served: "), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(freed_object_is_handed_out_again),
	KUNIT_CASE(zeroing_covers_the_whole_object),
	KUNIT_CASE(init_on_alloc_and_init_on_free_hold),
	KUNIT_CASE(served_kvfree_sensitive_wipes),
	KUNIT_CASE(served_kfree_rcu_mightsleep_waits_for_readers),
	KUNIT_CASE(object_of_another_node_is_not_kept),
	KUNIT_CASE(threads_and_interrupts_never_share_an_object),
	{}
};

KPOOL_SUITE(serve);
