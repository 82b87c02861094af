// SPDX-License-Identifier: GPL-2.0-only
/* The calls that allocate an object and fill it: with zeroes, a copy or formatted text. */
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "objects.h"

#define NR_CALLS	7

static __printf(3, 4) char *by_va_list(struct kpool *pool, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	char *s;

	va_start(args, fmt);
	s = kpool_vasprintf(pool, gfp, fmt, args);
	va_end(args);
	return opaque_ptr(s);
}

/* Get six bytes by the @n-th call of the family. Reports name this function. */
static noinline void *nth_call(unsigned int n, struct kpool *pool, gfp_t gfp)
{
	switch (opaque(n)) {
	case 0:
		return opaque_ptr(kpool_calloc(pool, 2, 3, gfp));
	case 1:
		return opaque_ptr(kpool_alloc_node(pool, 6, gfp, numa_mem_id()));
	case 2:
		return opaque_ptr(kpool_memdup(pool, "bytes", 6, gfp));
	case 3:
		return opaque_ptr(kpool_strdup(pool, "bytes", gfp));
	case 4:
		return opaque_ptr(kpool_strndup(pool, "bytes and more", 5, gfp));
	case 5:
		return opaque_ptr(kpool_asprintf(pool, gfp, "%d", 12345));
	default:
		return by_va_list(pool, gfp, "%d", 12345);
	}
}

static void check_calloc(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	void *p;

	if (kind->typed)
		return;
	kpool_free(memset(must_make(test, pool, kind), 0xff, kind->size));
	p = kpool_calloc(pool, kind->size / 4, 4, kind->gfp);
	KUNIT_ASSERT_NOT_NULL(test, p);
	KUNIT_EXPECT_TRUE_MSG(test, all_bytes(p, 0, kind->size), "%s", kind->name);
	kpool_free_sized(pool, p, kind->size);
}

static void calloc_clears_memory_that_was_used(struct kunit *test)
{
	for_all_objects(test, check_calloc);
}

static void check_products(struct kunit *test, struct kpool *pool)
{
	KUNIT_EXPECT_PTR_EQ(test, kpool_calloc(pool, opaque(0), 8, QUIET), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, kpool_calloc(pool, opaque(SIZE_MAX), 0, QUIET), ZERO_SIZE_PTR);
	/* These wrap to 8 and to 0. */
	KUNIT_EXPECT_NULL(test, kpool_calloc(pool, opaque(SIZE_MAX / 8 + 2), 8, QUIET));
	KUNIT_EXPECT_NULL(test, kpool_calloc(pool, 2, opaque(SIZE_MAX / 2 + 1), QUIET));
	EXPECT_STAT(test, pool, failures, 2);
}

static void calloc_takes_nothing_and_refuses_an_overflow(struct kunit *test)
{
	in_both_pools(test, check_products);
}

static void check_memdup(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	void *original, *copy;

	if (kind->typed)
		return;
	original = must_make(test, pool, kind);
	fill(original, kind->size, 7);
	copy = kpool_memdup(pool, original, kind->size, kind->gfp);
	kpool_free(original);
	KUNIT_ASSERT_NOT_NULL(test, copy);
	KUNIT_EXPECT_TRUE_MSG(test, filled(copy, kind->size, 7), "%s", kind->name);
	KUNIT_EXPECT_TRUE(test, IS_ALIGNED((unsigned long)copy, promised_alignment(kind->size)));
	kpool_free_sized(pool, copy, kind->size);
}

static void memdup_copies_every_byte(struct kunit *test)
{
	for_all_objects(test, check_memdup);
}

static void check_nothing_to_copy(struct kunit *test, struct kpool *pool)
{
	KUNIT_EXPECT_PTR_EQ(test, kpool_memdup(pool, NULL, opaque(0), QUIET), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, kpool_memdup_user(pool, NULL, opaque(0)), ZERO_SIZE_PTR);
	KUNIT_EXPECT_NULL(test, kpool_strdup(pool, NULL, QUIET));
	KUNIT_EXPECT_NULL(test, kpool_strndup(pool, NULL, 5, QUIET));
	EXPECT_STAT(test, pool, failures, 0);

	KUNIT_EXPECT_NULL(test, kpool_memdup(pool, NULL, opaque(SIZE_MAX), QUIET));
	KUNIT_EXPECT_PTR_EQ(test, kpool_memdup_user(pool, NULL, opaque(SIZE_MAX)),
			    ERR_PTR(-ENOMEM));
	EXPECT_STAT(test, pool, failures, 2);
}

static void null_and_odd_sizes_read_nothing(struct kunit *test)
{
	in_both_pools(test, check_nothing_to_copy);
}

/* @s is the first @length characters of @text, in an object of just the size for them. */
static void expect_string(struct kunit *test, struct kpool *pool, char *s, const char *text,
			  size_t length)
{
	KUNIT_ASSERT_FALSE(test, ZERO_OR_NULL_PTR(s));
	KUNIT_EXPECT_TRUE_MSG(test, !memcmp(s, text, length) && !s[length], "length %zu", length);
	kpool_free_sized(pool, s, length + 1);
}

static void check_strings(struct kunit *test, struct kpool *pool)
{
	static const size_t lengths[] = { 0, 1, 7, 8, 63, 64, 4095, 4096, 5000, 20000 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(lengths); i++) {
		size_t n = lengths[i], j;
		char *text = scratch(test, n + 1);
		gfp_t gfp = i % 3 == 2 ? GFP_KERNEL_ACCOUNT : GFP_KERNEL;

		for (j = 0; j < n; j++)
			text[j] = 1 + j % 255;
		kpool_free(memset(must_alloc(test, pool, n + 1), 0xff, n + 1));
		expect_string(test, pool, kpool_strndup(pool, text, n / 2, gfp), text, n / 2);
		expect_string(test, pool, kpool_strndup(pool, text, n, gfp), text, n);
		expect_string(test, pool, kpool_strndup(pool, text, SIZE_MAX, gfp), text, n);
		expect_string(test, pool, kpool_strdup(pool, text, gfp), text, n);
		expect_string(test, pool, kpool_asprintf(pool, gfp, "%s", text), text, n);
		expect_string(test, pool, by_va_list(pool, gfp, "%s", text), text, n);
	}
}

static void strings_of_any_length_are_whole_and_terminated(struct kunit *test)
{
	in_both_pools(test, check_strings);
}

/* A guard page follows vmalloc memory. */
static void strndup_reads_no_further_than_its_bound(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	char *page = vmalloc(PAGE_SIZE), *s;

	KUNIT_ASSERT_NOT_NULL(test, page);
	memset(page, 'x', PAGE_SIZE);
	s = kpool_strndup(pool, page + PAGE_SIZE - 5, 5, GFP_KERNEL);
	vfree(page);
	expect_string(test, pool, s, "xxxxx", 5);
}

#define FORMAT	"%s %d %llx %c %*u %pI4 %d%%"
#define VALUES	"one", -2, 0x300000003ULL, '4', 3, 5, "\6\7\10\11", 10

static void format_takes_many_arguments(struct kunit *test)
{
	static const char text[] = "one -2 300000003 4   5 6.7.8.9 10%";
	struct kpool *pool = NEW_POOL(test);

	expect_string(test, pool, kpool_asprintf(pool, QUIET, FORMAT, VALUES), text, strlen(text));
	expect_string(test, pool, by_va_list(pool, QUIET, FORMAT, VALUES), text, strlen(text));
}

static void check_fault(struct kunit *test, struct kpool *pool)
{
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		/* No user can name a kernel address. */
		const void __user *bad = (__force const void __user *)scratch(test, kinds[i]);

		KUNIT_EXPECT_PTR_EQ(test, kpool_memdup_user(pool, bad, kinds[i]), ERR_PTR(-EFAULT));
		EXPECT_STAT(test, pool, objects, 0);
	}
}

static void memdup_user_keeps_nothing_after_a_fault(struct kunit *test)
{
	in_both_pools(test, check_fault);
}

static void check_user(struct kunit *test, struct kpool *pool)
{
	size_t bytes = 5 * PAGE_SIZE;
	void __user *user = map_user_memory(test, bytes);
	void *text = scratch(test, bytes), *p;
	unsigned int i;

	if (!user)
		kunit_skip(test, "needs KUnit to map user memory");
	fill(text, bytes, 9);
	KUNIT_ASSERT_EQ(test, copy_to_user(user, text, bytes), 0);
	for (i = 0; i < NR_KINDS; i++) {
		p = kpool_memdup_user(pool, user, kinds[i]);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, p);
		KUNIT_EXPECT_TRUE(test, filled(p, kinds[i], 9));
		kpool_free_sized(pool, p, kinds[i]);
	}
}

static void memdup_user_copies_every_byte(struct kunit *test)
{
	in_both_pools(test, check_user);
}

static void limit_refuses_each_call(struct kunit *test)
{
	struct kpool *pool = NEW_FULL_POOL(test);
	unsigned int n;

	for (n = 0; n < NR_CALLS; n++)
		KUNIT_EXPECT_NULL_MSG(test, nth_call(n, pool, QUIET), "call %u", n);
	KUNIT_EXPECT_PTR_EQ(test, kpool_memdup_user(pool, NULL, 6), ERR_PTR(-ENOMEM));
	EXPECT_STAT(test, pool, failures, NR_CALLS + 1);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit"), 0);

	for (n = 0; n < NR_CALLS; n++) {
		void *p = nth_call(n, pool, GFP_KERNEL | __GFP_NOFAIL);

		KUNIT_EXPECT_NOT_NULL_MSG(test, p, "call %u", n);
		kpool_free(p);
	}
}

static void fail_nth_counts_each_call_once(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	unsigned int chosen, n;

	for (chosen = 0; chosen <= NR_CALLS; chosen++) {
		KUNIT_ASSERT_EQ(test, kpool_fail_nth(pool, chosen + 1), 0);
		for (n = 0; n < NR_CALLS; n++) {
			void *p = nth_call(n, pool, GFP_KERNEL);

			KUNIT_EXPECT_EQ_MSG(test, !p, n == chosen, "call %u", n);
			kpool_free(p);
		}
	}
	KUNIT_EXPECT_PTR_EQ(test, kpool_memdup_user(pool, NULL, 6), ERR_PTR(-ENOMEM));
	EXPECT_STAT(test, pool, failures, NR_CALLS + 1);
}

static void dma_flags_are_misuse_in_each_call(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int n;

	for (n = 0; n < NR_CALLS; n++) {
		KUNIT_EXPECT_NULL(test, nth_call(n, pool, GFP_KERNEL | __GFP_DMA));
		expect_misuse(test, pool, "not supported");
	}
}

static void debug_report_names_the_caller_of_each_call(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	unsigned int n;

	for (n = 0; n < NR_CALLS; n++) {
		void *p = nth_call(n, pool, GFP_KERNEL);

		KUNIT_ASSERT_NOT_NULL(test, p);
		poke(p + 6, 0);
		kpool_free(p);
		expect_misuse(test, pool, n < NR_CALLS - 1 ? "6-byte*allocated by nth_call" :
							     "6-byte*allocated by by_va_list");
	}
}

struct calls {
	struct kpool *pool;
	unsigned int served;
};

static void make_each_call(void *data)
{
	struct calls *calls = data;
	unsigned int n;

	for (n = 0; n < NR_CALLS; n++) {
		void *p = nth_call(n, calls->pool, GFP_ATOMIC);

		calls->served += kpool_owns(p);
		if (n % 2 && kpool_owns(p))
			kpool_free_any(p);
		else
			kpool_free_sensitive(p);
	}
}

static void check_contexts(struct kunit *test, struct kpool *pool)
{
	struct calls calls = { .pool = pool };
	enum context context;

	for (context = 0; context < NR_CONTEXTS; context++)
		run_in(context, make_each_call, &calls);
	KUNIT_EXPECT_EQ(test, calls.served, NR_CONTEXTS * NR_CALLS);
}

static void each_call_works_in_every_context(struct kunit *test)
{
	in_both_pools(test, check_contexts);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(calloc_clears_memory_that_was_used),
	KUNIT_CASE(calloc_takes_nothing_and_refuses_an_overflow),
	KUNIT_CASE(memdup_copies_every_byte),
	KUNIT_CASE(null_and_odd_sizes_read_nothing),
	KUNIT_CASE(strings_of_any_length_are_whole_and_terminated),
	KUNIT_CASE(strndup_reads_no_further_than_its_bound),
	KUNIT_CASE(format_takes_many_arguments),
	KUNIT_CASE(memdup_user_keeps_nothing_after_a_fault),
	KUNIT_CASE(memdup_user_copies_every_byte),
	KUNIT_CASE(limit_refuses_each_call),
	KUNIT_CASE(fail_nth_counts_each_call_once),
	KUNIT_CASE(dma_flags_are_misuse_in_each_call),
	KUNIT_CASE(debug_report_names_the_caller_of_each_call),
	KUNIT_CASE(each_call_works_in_every_context),
	{}
};

KPOOL_SUITE(copy);
