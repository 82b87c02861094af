// SPDX-License-Identifier: GPL-2.0-only
/* Reserving, for contexts that may not allocate. Lockdep sees any lock that is taken there. */
#include <linux/delay.h>
#include <linux/hardirq.h>

#include "support.h"

#ifdef CONFIG_X86_LOCAL_APIC
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#define BATCH_BYTES	(3 * PAGE_SIZE + 512)

struct batch {
	struct kpool_arena arena;
	bool served, in_nmi, undone;
};

static void undo(void *batch)
{
	((struct batch *)batch)->undone = true;
}

/* One of each call, in fewer than BATCH_BYTES. */
static void allocate_batch(struct batch *batch)
{
	struct kpool_arena *arena = &batch->arena;
	void *bytes = kpool_arena_alloc_bytes(arena, 3, GFP_NOWAIT);
	size_t size = 2 * PAGE_SIZE;
	void *large = kpool_arena_zalloc(arena, size, GFP_NOWAIT);

	batch->in_nmi = in_nmi();
	batch->served = bytes && large && all_bytes(large, 0, size) &&
			kpool_arena_realloc(arena, large, size, size + PAGE_SIZE, GFP_NOWAIT) &&
			kpool_arena_realloc(arena, bytes, 3, 30, GFP_NOWAIT) &&
			kpool_arena_alloc_aligned(arena, 64, 128, GFP_NOWAIT) &&
			kpool_arena_alloc_array(arena, 5, 7, GFP_NOWAIT) &&
			kpool_arena_memdup(arena, "bytes", 5, GFP_NOWAIT) &&
			kpool_arena_strdup(arena, "a string", GFP_NOWAIT) &&
			kpool_arena_asprintf(arena, GFP_NOWAIT, "%d", 12345) &&
			!kpool_arena_add_action_or_reset(arena, undo, batch, GFP_NOWAIT);
}

/* Have @run allocate a batch, from pools that would refuse anything more. */
static void check_batch(struct kunit *test, void (*run)(struct batch *batch), bool in_nmi)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	unsigned int i;
	size_t usage;

	for (i = 0; i < ARRAY_SIZE(pools); i++) {
		struct batch *batch = scratch(test, sizeof(*batch));

		kpool_arena_init(&batch->arena, pools[i]);
		must_bump(test, &batch->arena, 5);
		KUNIT_ASSERT_FALSE(test,
				   kpool_arena_reserve(&batch->arena, BATCH_BYTES, GFP_KERNEL));
		usage = kpool_arena_usage(&batch->arena);
		KUNIT_EXPECT_EQ(test, kpool_set_limit(pools[i], usage), 0);
		kpool_fail_nth(pools[i], 1);

		run(batch);
		KUNIT_EXPECT_TRUE(test, batch->served);
		KUNIT_EXPECT_EQ(test, batch->in_nmi, in_nmi);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&batch->arena), usage);
		kpool_arena_destroy(&batch->arena);
		KUNIT_EXPECT_TRUE(test, batch->undone);
	}
}

static void run_under_raw_spinlock(struct batch *batch)
{
	static DEFINE_RAW_SPINLOCK(lock);

	raw_spin_lock_irq(&lock);
	allocate_batch(batch);
	raw_spin_unlock_irq(&lock);
}

static void reserved_batch_is_served_under_a_raw_spinlock(struct kunit *test)
{
	check_batch(test, run_under_raw_spinlock, false);
}

#ifdef CONFIG_X86_LOCAL_APIC
static struct batch *nmi_batch;
static unsigned int nmi_cpu;

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct batch *batch = READ_ONCE(nmi_batch);

	if (!batch || raw_smp_processor_id() != nmi_cpu)
		return NMI_DONE;
	allocate_batch(batch);
	WRITE_ONCE(nmi_batch, NULL);
	return NMI_HANDLED;
}

static void run_in_nmi(struct batch *batch)
{
	unsigned int tries;

	if (register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "kpool_test"))
		return;
	nmi_cpu = get_cpu();
	WRITE_ONCE(nmi_batch, batch);
	apic->send_IPI_mask(cpumask_of(nmi_cpu), NMI_VECTOR);
	put_cpu();
	for (tries = 0; tries < 500 && READ_ONCE(nmi_batch); tries++)
		msleep(20);
	unregister_nmi_handler(NMI_LOCAL, "kpool_test");
}
#endif

static void reserved_batch_is_served_in_an_nmi(struct kunit *test)
{
#ifdef CONFIG_X86_LOCAL_APIC
	check_batch(test, run_in_nmi, true);
#else
	kunit_skip(test, "needs an x86 APIC to raise one");
#endif
}

static void reservation_is_contiguous_to_its_last_byte(struct kunit *test)
{
	static const size_t sizes[] = { 2, 100, PAGE_SIZE, PAGE_SIZE + 1, 5 * PAGE_SIZE };

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t usage, i;
	void *p;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, sizes[i], GFP_KERNEL), 0);
		usage = kpool_arena_usage(&arena);
		p = opaque_ptr(kpool_arena_alloc_bytes(&arena, 1, GFP_NOWAIT));
		KUNIT_EXPECT_PTR_EQ(test, kpool_arena_alloc_bytes(&arena, sizes[i] - 1, GFP_NOWAIT),
				    p + 1);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), usage);
		memset(p, 1, sizes[i]);
	}
}

static void reserve_that_fits_or_fails_changes_nothing(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test, .limit = PAGE_SIZE));
	void *first;

	KUNIT_EXPECT_EQ(test, kpool_arena_reserve(&arena, 0, GFP_KERNEL), 0);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 0);
	first = must_bump(test, &arena, 8);
	KUNIT_EXPECT_EQ(test, kpool_arena_reserve(&arena, PAGE_SIZE - 8, GFP_KERNEL), 0);
	KUNIT_EXPECT_EQ(test, kpool_arena_reserve(&arena, PAGE_SIZE - 7, GFP_KERNEL), -ENOMEM);
	KUNIT_EXPECT_PTR_EQ(test, must_bump(test, &arena, PAGE_SIZE - 8), first + 8);
}

static void reservation_outlasts_a_request_that_does_not_fit_it(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	size_t usage, size, i;

	for (i = 0; i < ARRAY_SIZE(pools); i++) {
		for (size = PAGE_SIZE / 4; size <= 2 * PAGE_SIZE; size *= 2) {
			KPOOL_SCOPED_ARENA(arena, pools[i]);

			must_bump(test, &arena, 8);
			must_bump(test, &arena, PAGE_SIZE - 208);
			KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, 200, GFP_KERNEL), 0);
			must_bump(test, &arena, size);
			usage = kpool_arena_usage(&arena);
			KUNIT_EXPECT_TRUE(test, kpool_arena_alloc_bytes(&arena, 200, GFP_NOWAIT));
			KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), usage);
		}
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(reserved_batch_is_served_under_a_raw_spinlock),
	KUNIT_CASE(reserved_batch_is_served_in_an_nmi),
	KUNIT_CASE(reservation_is_contiguous_to_its_last_byte),
	KUNIT_CASE(reserve_that_fits_or_fails_changes_nothing),
	KUNIT_CASE(reservation_outlasts_a_request_that_does_not_fit_it),
	{}
};

KPOOL_SUITE(arena_reserve);
