// SPDX-License-Identifier: GPL-2.0-only
/* Threads on several CPUs, and timers that interrupt them, all on the same few classes. */
#include "support.h"

#define SLOTS		64
#define PERIOD		(VOLUME(200, 4000) * NSEC_PER_USEC)
#define MIN_TICKS	20

/* The start of an object. The rest of it repeats @byte. */
struct stamp {
	u32 size;
	u8 byte;
} __aligned(8);

struct shared {
	struct kpool *pool;
	unsigned int steps;
	struct stamp *slots[SLOTS];	/* whoever takes an object from here frees it */
	atomic_t damaged, refused, wrapped;
	struct ticker {
		struct hrtimer timer;
		struct shared *shared;
		struct rnd_state random;
		atomic_t ticks;
		atomic_t steps;		/* that its thread has made since the last tick */
	} tickers[RACERS];
};

static void retire(struct shared *shared, struct stamp *stamp, bool sized)
{
	if (!stamp)
		return;
	if (stamp->size - sizeof(*stamp) > 5000 ||
	    !all_bytes(stamp + 1, stamp->byte, stamp->size - sizeof(*stamp)))
		atomic_inc(&shared->damaged);
	else if (sized && stamp->size == 32)
		kpool_free_sized(shared->pool, stamp, 32);
	else if (sized)
		kpool_free_sized(shared->pool, stamp, stamp->size);
	else
		kpool_free(stamp);
}

static void replace_one(struct shared *shared, struct rnd_state *random, gfp_t gfp)
{
	u32 dice = prandom_u32_state(random), size = dice % 64 ? 32 + dice % 2 * 480 : 5000;
	struct stamp *stamp;

	/* A constant size and constant flags may be served inline. */
	if (size == 32 && dice & BIT(30))
		stamp = kpool_alloc(shared->pool, 32, GFP_ATOMIC | __GFP_NOWARN);
	else
		stamp = kpool_alloc(shared->pool, size, gfp | __GFP_NOWARN);
	if (stamp) {
		memset(stamp, dice >> 8, size);
		stamp->size = size;
	} else {
		atomic_inc(&shared->refused);
	}
	retire(shared, xchg(&shared->slots[(dice >> 16) % SLOTS], stamp), dice >> 31);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);

	/* However slow the machine, timers must not starve the threads. */
	if (atomic_xchg(&ticker->steps, 0)) {
		replace_one(ticker->shared, &ticker->random, GFP_ATOMIC);
		replace_one(ticker->shared, &ticker->random, GFP_ATOMIC);
		atomic_inc(&ticker->ticks);
	}
	hrtimer_forward_now(timer, PERIOD);
	return HRTIMER_RESTART;
}

static void meddle(struct shared *shared)
{
	KPOOL_SCOPED_ARENA(arena, shared->pool);
	struct kpool_stats stats;
	size_t offset;

	if (!kpool_arena_alloc(&arena, 100, GFP_KERNEL))
		atomic_inc(&shared->refused);
	kpool_shrink(shared->pool);
	kpool_get_stats(shared->pool, &stats);
	for (offset = 0; offset < sizeof(stats); offset += sizeof(u64))
		if (*(u64 *)((void *)&stats + offset) > SZ_1G)
			atomic_inc(&shared->wrapped);
}

static void work(void *data, unsigned int id)
{
	enum hrtimer_mode mode = id == 3 ? HRTIMER_MODE_REL_PINNED_SOFT : HRTIMER_MODE_REL_PINNED;
	struct shared *shared = data;
	struct ticker *ticker = &shared->tickers[id];
	struct rnd_state random;
	unsigned int step;

	prandom_seed_state(&random, 1 + id);
	prandom_seed_state(&ticker->random, 101 + id);
	ticker->shared = shared;
	hrtimer_setup(&ticker->timer, tick, CLOCK_MONOTONIC, mode);
	hrtimer_start(&ticker->timer, PERIOD, mode);

	for (step = 1; step <= shared->steps || atomic_read(&ticker->ticks) < MIN_TICKS; step++) {
		replace_one(shared, &random, GFP_KERNEL);
		atomic_inc(&ticker->steps);
		if (step % (shared->steps / 10) == 0)
			meddle(shared);
	}
	hrtimer_cancel(&ticker->timer);
}

/* Returns how many requests were refused. */
static int run(struct kunit *test, struct kpool *pool, unsigned int steps)
{
	struct shared *shared = scratch(test, sizeof(*shared));
	unsigned int live = 0, n;

	shared->pool = pool;
	shared->steps = steps;
	race(test, work, shared);

	for (n = 0; n < SLOTS; n++)
		live += !!shared->slots[n];
	EXPECT_STAT(test, pool, objects, live);
	EXPECT_STAT(test, pool, failures, atomic_read(&shared->refused));
	for (n = 0; n < SLOTS; n++)
		retire(shared, shared->slots[n], false);
	KUNIT_EXPECT_EQ(test, atomic_read(&shared->damaged), 0);
	KUNIT_EXPECT_EQ(test, atomic_read(&shared->wrapped), 0);
	return atomic_read(&shared->refused);
}

static void threads_and_interrupts_share_a_pool(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(test, NEW_POOL(test), VOLUME(200000, 4000)), 0);
}

static void threads_and_interrupts_share_a_full_pool(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 20 * SZ_1K);

	KUNIT_EXPECT_GT(test, run(test, pool, VOLUME(20000, 1000)), 0);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), 20 * SZ_1K);
}

static void threads_and_interrupts_share_a_debug_pool(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);

	KUNIT_EXPECT_EQ(test, run(test, pool, VOLUME(3000, 200)), 0);
}

struct sampled {
	struct kpool_arena arena;
	atomic_t finished, odd;
};

static void own_or_sample(void *data, unsigned int id)
{
	struct sampled *sampled = data;
	unsigned int step;

	if (id) {
		for (; !atomic_read(&sampled->finished); cond_resched())
			if (kpool_arena_usage(&sampled->arena) > 10 * PAGE_SIZE)
				atomic_inc(&sampled->odd);
		return;
	}
	for (step = 1; step <= VOLUME(10000, 500); step++) {
		if (!kpool_arena_alloc(&sampled->arena, PAGE_SIZE, GFP_KERNEL))
			atomic_inc(&sampled->odd);
		if (step % 10 == 0)
			kpool_arena_reset(&sampled->arena);
	}
	atomic_set(&sampled->finished, 1);
}

static void anyone_may_read_an_arenas_usage(struct kunit *test)
{
	struct sampled *sampled = scratch(test, sizeof(*sampled));

	kpool_arena_init(&sampled->arena, NEW_POOL(test));
	race(test, own_or_sample, sampled);
	KUNIT_EXPECT_EQ(test, atomic_read(&sampled->odd), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(threads_and_interrupts_share_a_pool),
	KUNIT_CASE(threads_and_interrupts_share_a_full_pool),
	KUNIT_CASE(threads_and_interrupts_share_a_debug_pool),
	KUNIT_CASE(anyone_may_read_an_arenas_usage),
	{}
};

KPOOL_SUITE(threads);
