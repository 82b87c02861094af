// SPDX-License-Identifier: GPL-2.0-only
/* A case that gives no result, because its suite is never registered. */
#include "suite.h"

static void never_runs(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, test->name, "never_runs");
}

static struct kunit_case cases[] __maybe_unused = { KUNIT_CASE(never_runs), {} };
