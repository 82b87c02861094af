// SPDX-License-Identifier: GPL-2.0-only
/* kpool_new(), kpool_delete() and __free(kpool_free). test/compile has what must not compile. */
#include "support.h"

struct calls {
	unsigned int init, fini;
};

struct conn {
	struct calls *calls;
	bool was_zero;
	char padding[100];
} __aligned(64);

static int conn_init(struct conn *conn, struct calls *calls, int result)
{
	bool was_zero = all_bytes(conn, 0, sizeof(*conn));

	memset(conn, 0xa5, sizeof(*conn));
	conn->was_zero = was_zero;
	conn->calls = calls;
	calls->init++;
	return result;
}

static void conn_fini(struct conn *conn)
{
	conn->calls->fini++;
}

static void new_constructs_a_zeroed_object_and_delete_destructs_it(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct calls calls = {};
	unsigned int i;

	for (i = 1; i <= 2; i++) {
		struct conn *conn = kpool_new(pool, struct conn, GFP_KERNEL, conn_init, &calls, 0);

		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, conn);
		KUNIT_EXPECT_TRUE(test, conn->was_zero);
		KUNIT_EXPECT_EQ(test, (unsigned long)opaque_ptr(conn) % 64, 0);
		KUNIT_EXPECT_EQ(test, calls.init, i);
		kpool_delete(conn, conn_fini);
		KUNIT_EXPECT_EQ(test, calls.fini, i);
		EXPECT_STAT(test, pool, objects, 0);
	}
}

static void failed_constructor_frees_the_object_and_gives_its_errno(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct calls calls = {};
	struct conn *conn = kpool_new(pool, struct conn, GFP_KERNEL, conn_init, &calls, -EPROTO);

	KUNIT_EXPECT_EQ(test, PTR_ERR(conn), -EPROTO);
	EXPECT_STAT(test, pool, objects, 0);

	kpool_delete(conn, conn_fini);
	conn = NULL;
	kpool_delete(conn, conn_fini);
	KUNIT_EXPECT_EQ(test, calls.fini, 0);
}

static void new_without_memory_gives_enomem_and_constructs_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_FULL_POOL(test);
	struct calls calls = {};
	struct conn *conn = kpool_new(pool, struct conn, GFP_KERNEL, conn_init, &calls, 0);

	KUNIT_EXPECT_EQ(test, PTR_ERR(conn), -ENOMEM);
	KUNIT_EXPECT_EQ(test, calls.init, 0);
}

static void arguments_are_evaluated_once(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct calls calls = {};
	u8 seen[6] = {};
	struct conn *conn;

	conn = kpool_new((seen[0]++, pool), struct conn, (seen[1]++, GFP_KERNEL),
			 (seen[2]++, conn_init), (seen[3]++, &calls), 0);
	kpool_delete((seen[4]++, conn), (seen[5]++, conn_fini));
	KUNIT_EXPECT_TRUE(test, all_bytes(seen, 1, sizeof(seen)));
}

static void free_attribute_frees_on_leaving_the_scope(struct kunit *test)
{
#ifdef DEFINE_FREE
	struct kpool *pool = NEW_POOL(test);
	void *kept;

	{
		void *freed __free(kpool_free) = must_alloc(test, pool, 64);
		void *passed_on __free(kpool_free) = must_alloc(test, pool, 64);
		void *error __free(kpool_free) = ERR_PTR(-ENOMEM);
		void *null __free(kpool_free) = NULL;

		EXPECT_STAT(test, pool, objects, 2);
		kept = no_free_ptr(passed_on);
	}
	EXPECT_STAT(test, pool, objects, 1);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: "), 0);
	kpool_free(kept);
#else
	kunit_skip(test, "the kernel has no __free()");
#endif
}

static struct kunit_case cases[] = {
	KUNIT_CASE(new_constructs_a_zeroed_object_and_delete_destructs_it),
	KUNIT_CASE(failed_constructor_frees_the_object_and_gives_its_errno),
	KUNIT_CASE(new_without_memory_gives_enomem_and_constructs_nothing),
	KUNIT_CASE(arguments_are_evaluated_once),
	KUNIT_CASE(free_attribute_frees_on_leaving_the_scope),
	{}
};

KPOOL_SUITE(typed);
