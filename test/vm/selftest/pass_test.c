// SPDX-License-Identifier: GPL-2.0-only
/* The control: with nothing wrong, the harness is green. */
#include "suite.h"

static void passes(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, test->name, "passes");
}

ONE_CASE_SUITE(pass, KUNIT_CASE(passes));
