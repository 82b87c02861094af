// SPDX-License-Identifier: GPL-2.0-only
/* A failed expectation, which insmod does not report. */
#include "suite.h"

static void fails(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, test->name, "passes");
}

ONE_CASE_SUITE(fail, KUNIT_CASE(fails));
