// SPDX-License-Identifier: GPL-2.0-only
/* The pools and the log of one case, and the checks made when it ends. */
#include <linux/glob.h>
#include <linux/kmsg_dump.h>
#include <linux/module.h>

#include "../cgroup.h"
#include "context.h"
#include "fixture.h"

#define MAX_POOLS	8

struct fixture {
	struct kpool *pools[MAX_POOLS];
	u64 errors[MAX_POOLS];		/* that the case has expected */
	unsigned int nr_pools;
	struct kmsg_dump_iter log;
	char line[1024];
};

int fixture_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct fixture), GFP_KERNEL);
	if (!test->priv)
		return -ENOMEM;
	forget_log(test);
	bill_root_cgroup(true);
	move_to(cpumask_first(cpu_online_mask));
	return 0;
}

void fixture_exit(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct kpool_stats stats;
	unsigned int i;

	for (i = 0; fixture && i < fixture->nr_pools; i++) {
		kpool_shrink(fixture->pools[i]);
		kpool_get_stats(fixture->pools[i], &stats);
		kpool_destroy(fixture->pools[i]);

		KUNIT_EXPECT_EQ(test, stats.errors, fixture->errors[i]);
		KUNIT_EXPECT_EQ(test, stats.objects, 0);
		KUNIT_EXPECT_EQ(test, stats.bytes_in_use, 0);
		KUNIT_EXPECT_EQ(test, stats.large_objects, 0);
		KUNIT_EXPECT_EQ(test, stats.large_bytes, 0);
		KUNIT_EXPECT_EQ(test, stats.arena_blocks, 0);
		KUNIT_EXPECT_EQ(test, stats.arena_bytes, 0);
		KUNIT_EXPECT_EQ(test, stats.blocks, 0);
		KUNIT_EXPECT_EQ(test, stats.bytes_held, 0);
	}
}

struct kpool *new_pool(struct kunit *test, const struct kpool_options *options)
{
	struct fixture *fixture = test->priv;
	struct kpool *pool;

	KUNIT_ASSERT_LT(test, fixture->nr_pools, MAX_POOLS);
	pool = kpool_create("kunit", options);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	fixture->pools[fixture->nr_pools++] = pool;
	return pool;
}

u64 read_stat(struct kpool *pool, size_t offset)
{
	struct kpool_stats stats;

	kpool_get_stats(pool, &stats);
	return *(u64 *)((void *)&stats + offset);
}

void forget_log(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	rewind_log(&fixture->log);
	fixture->log.cur_seq = fixture->log.next_seq;
}

unsigned int logged(struct kunit *test, const char *glob)
{
	struct fixture *fixture = test->priv;
	struct kmsg_dump_iter log = fixture->log;
	char *line = fixture->line, pattern[200];
	unsigned int count = 0;
	size_t length;

	snprintf(pattern, sizeof(pattern), "*%s*", glob);
	while (kmsg_dump_get_line(&log, false, line, sizeof(fixture->line) - 1, &length)) {
		line[length] = '\0';
		count += glob_match(pattern, line);
	}
	return count;
}

void expect_errors(struct kunit *test, struct kpool *pool, unsigned int n)
{
	struct fixture *fixture = test->priv;
	u64 errors = STAT(pool, errors);
	unsigned int i;

	for (i = 0; i < fixture->nr_pools && fixture->pools[i] != pool; i++)
		;
	KUNIT_ASSERT_LT(test, i, fixture->nr_pools);
	KUNIT_EXPECT_EQ(test, errors - fixture->errors[i], n);
	fixture->errors[i] = errors;
}

void expect_misuse(struct kunit *test, struct kpool *pool, const char *glob)
{
	char line[160];

	snprintf(line, sizeof(line), "kpool: kunit*: *%s", glob);
	KUNIT_EXPECT_EQ_MSG(test, logged(test, line), 1, "looking for '%s'", glob);
	expect_errors(test, pool, 1);
	forget_log(test);
}

MODULE_DESCRIPTION("KUnit tests of kpool's public interface");
MODULE_LICENSE("GPL");
