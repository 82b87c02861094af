// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the suites where KUnit takes only one for each module, and lets a case skip.
 *
 * checkpatch-ignore: COMPLEX_MACRO,TRAILING_SEMICOLON, as SUITE() is a row of Kbuild's list.
 */
#include "compat.h"

#ifndef __KPOOL_HAS_SUITES_SHARE_A_MODULE

#define SUITE(topic) extern struct kunit_suite *const runner_##topic##_suite;
SUITES
#undef SUITE

static struct kunit_suite *running;

/* KUnit prints a case's name once it has ended, so the name can carry KTAP's directive. */
struct kunit_try_catch *runner_mark_skipped(struct kunit *test)
{
	static char name[128];
	struct kunit_case *test_case;

	snprintf(name, sizeof(name), "%s # SKIP", test->name);
	kunit_suite_for_each_test_case(running, test_case)
		if (test_case->name == test->name)
			test_case->name = name;
	return &test->try_catch;
}

static int __init runner_init(void)
{
#define SUITE(topic) runner_##topic##_suite,
	struct kunit_suite *suites[] = { SUITES };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(suites); i++) {
		running = suites[i];
		kunit_run_tests(running);
	}
	return 0;
}
module_init(runner_init);

static void __exit runner_exit(void) {}
module_exit(runner_exit);

#endif
