/* SPDX-License-Identifier: GPL-2.0-only */
/* Declaring a suite of one case. */
#ifndef KPOOL_SELFTEST_SUITE_H
#define KPOOL_SELFTEST_SUITE_H

#include <kunit/test.h>

#define ONE_CASE_SUITE(topic, ...)							\
	static struct kunit_case cases[] = { __VA_ARGS__, {} };				\
	static struct kunit_suite suite = { .name = "kpool_" #topic, .test_cases = cases };	\
	kunit_test_suite(suite)

#endif /* KPOOL_SELFTEST_SUITE_H */
