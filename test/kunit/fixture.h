/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What surrounds every case. It runs on one CPU until it asks for another. When
 * it ends, each pool that it got from NEW_POOL() must have no live object, must
 * shrink to nothing, and must have reported no misuse but what the case expected.
 */
#ifndef KPOOL_TEST_FIXTURE_H
#define KPOOL_TEST_FIXTURE_H

#include <kpool.h>

#include "compat.h"

int fixture_init(struct kunit *test);
void fixture_exit(struct kunit *test);

#define KPOOL_SUITE(topic)				\
	static struct kunit_suite topic##_suite = {	\
		.name = "kpool_" #topic,		\
		.init = fixture_init,			\
		.exit = fixture_exit,			\
		.test_cases = cases,			\
	};						\
	kunit_test_suite(topic##_suite)

/* The arguments after @test initialise a struct kpool_options. */
#define NEW_POOL(test, ...) new_pool(test, &(struct kpool_options){ __VA_ARGS__ })
struct kpool *new_pool(struct kunit *test, const struct kpool_options *options);

u64 read_stat(struct kpool *pool, size_t offset);
#define STAT(pool, field) read_stat(pool, offsetof(struct kpool_stats, field))

#define EXPECT_STAT(test, pool, field, value) \
	KUNIT_EXPECT_EQ(test, read_stat(pool, offsetof(struct kpool_stats, field)), value)

/* How many lines of the kernel's log, since the case began or forgot them, contain @glob. */
unsigned int logged(struct kunit *test, const char *glob);
void forget_log(struct kunit *test);

/* @pool has counted @n more errors. */
void expect_errors(struct kunit *test, struct kpool *pool, unsigned int n);
/* @pool has counted one more, and logged it with a cause that contains @glob. */
void expect_misuse(struct kunit *test, struct kpool *pool, const char *glob);

#endif /* KPOOL_TEST_FIXTURE_H */
