// SPDX-License-Identifier: GPL-2.0-only
/* The workload with which LevelDB tests its own arena, and the bound that it sets on waste. */
#include "support.h"

#define REQUESTS	100000

struct request {
	void *p;
	size_t size;
};

static u32 draw(u32 *x, u32 bound)
{
	div_u64_rem(16807ULL * *x, 0x7fffffff, x);
	return *x % bound;
}

static size_t size_of(u32 *x, unsigned int i)
{
	if (i % 10000 == 0)
		return i;
	if (!draw(x, 4000))
		return draw(x, 6000);
	return draw(x, 10) ? draw(x, 20) : draw(x, 100);
}

static void usage_stays_within_a_tenth_of_what_was_asked(struct kunit *test)
{
	struct request *requests = must_alloc(test, NEW_POOL(test), REQUESTS * sizeof(*requests));

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t asked = 0, usage, worst = 0;
	unsigned int i;
	u32 x = 301;

	for (i = 0; i < REQUESTS; i++) {
		size_t size = size_of(&x, i) ?: 1;
		void *p = draw(&x, 10) ? kpool_arena_alloc_bytes(&arena, size, GFP_KERNEL) :
					 kpool_arena_alloc(&arena, size, GFP_KERNEL);

		KUNIT_ASSERT_NOT_NULL(test, p);
		requests[i] = (struct request){ memset(p, i % 256, size), size };
		asked += size;
		usage = kpool_arena_usage(&arena);
		KUNIT_ASSERT_GE(test, usage, asked);
		if (i > REQUESTS / 10)
			worst = max_t(size_t, worst, DIV_ROUND_UP(usage * 1000, asked));
	}
	kunit_info(test, "at worst, %zu bytes held for 1000 asked\n", worst);
	/* The bound is for blocks of LevelDB's own size. */
	if (PAGE_SHIFT == 12)
		KUNIT_EXPECT_LE(test, worst, 1100);

	for (i = 0; i < REQUESTS; i++)
		KUNIT_ASSERT_TRUE(test, all_bytes(requests[i].p, i % 256, requests[i].size));
	kpool_free(requests);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(usage_stays_within_a_tenth_of_what_was_asked),
	{}
};

KPOOL_SUITE(arena_leveldb);
