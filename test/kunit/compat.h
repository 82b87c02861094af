/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the suites use and an older KUnit lacks.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED, as a stand-in takes the arguments of the real thing.
 */
#ifndef KPOOL_TEST_KUNIT_COMPAT_H
#define KPOOL_TEST_KUNIT_COMPAT_H

#include <kunit/test.h>
#include <linux/kmsg_dump.h>
#include <linux/mman.h>

#include "../compat.h"

#ifndef KUNIT_EXPECT_NULL
#define KUNIT_EXPECT_NULL(test, p)		KUNIT_EXPECT_FALSE(test, p)
#define KUNIT_EXPECT_NULL_MSG			KUNIT_EXPECT_FALSE_MSG
#define KUNIT_EXPECT_NOT_NULL(test, p)		KUNIT_EXPECT_TRUE(test, p)
#define KUNIT_EXPECT_NOT_NULL_MSG		KUNIT_EXPECT_TRUE_MSG
#define KUNIT_ASSERT_NULL(test, p)		KUNIT_ASSERT_FALSE(test, p)
#define KUNIT_ASSERT_NOT_NULL(test, p)		KUNIT_ASSERT_TRUE(test, p)
#define KUNIT_ASSERT_NOT_NULL_MSG		KUNIT_ASSERT_TRUE_MSG
#endif

#ifndef __KPOOL_HAS_KUNIT_KCALLOC
#define kunit_kcalloc(test, n, size, gfp)	kunit_kzalloc(test, array_size(n, size), gfp)
#endif

#ifndef __KPOOL_HAS_SUITES_SHARE_A_MODULE
/* Each suite would bring an init function, so runner.c has the only one. */
#undef kunit_test_suite
#define kunit_test_suite(suite) struct kunit_suite *const runner_##suite = &(suite)

struct kunit_try_catch *runner_mark_skipped(struct kunit *test);
#endif

#ifndef kunit_skip
#define kunit_skip(test, reason) kunit_try_catch_throw(runner_mark_skipped(test))

/* A KUnit this old also refuses to compare arrays as strings, or integers of different types. */
#undef KUNIT_EXPECT_STREQ
#define KUNIT_EXPECT_STREQ(test, a, b) KUNIT_EXPECT_EQ(test, strcmp(a, b), 0)
#undef __typecheck
#define __typecheck(a, b) 1
#endif

#ifdef __KPOOL_HAS_KMSG_DUMP_ITER
#define rewind_log kmsg_dump_rewind
#else
#define kmsg_dump_iter kmsg_dumper

static inline void rewind_log(struct kmsg_dumper *log)
{
	log->active = true;
	kmsg_dump_rewind(log);
}
#endif

/* User memory that goes with the case, or NULL where KUnit cannot map any. */
static inline void __user *map_user_memory(struct kunit *test, size_t size)
{
#if defined(__KPOOL_HAS_EXPORTED_KUNIT_VM_MMAP) && IS_BUILTIN(CONFIG_KUNIT)
	unsigned long address = kunit_vm_mmap(test, NULL, 0, size, PROT_READ | PROT_WRITE,
					      MAP_ANONYMOUS | MAP_PRIVATE, 0);

	KUNIT_ASSERT_FALSE(test, !address || IS_ERR_VALUE(address));
	return (void __user *)address;
#else
	return NULL;
#endif
}

#ifdef __KPOOL_HAS_DRIVER_MOD_NAME
#define register_ownerless(driver)	__platform_driver_register(driver, NULL, NULL)
#else
#define register_ownerless(driver)	__platform_driver_register(driver, NULL)
#endif

#ifndef __KPOOL_HAS_TIMER_DELETE_SYNC
#define timer_delete_sync		del_timer_sync
#endif

/* A bio for no device. */
#ifdef __KPOOL_HAS_BIO_INIT_DEVICE
#define init_bare_bio(bio, table, n)	bio_init(bio, NULL, table, n, REQ_OP_READ)
#else
#define init_bare_bio(bio, table, n)	bio_init(bio, table, n)
#endif

/* Whether code under a raw spinlock can take a spinlock_t, with no harm and no splat. */
#ifdef DEFINE_WAIT_OVERRIDE_MAP
#define CAN_NEST_SPINLOCKS		(!IS_ENABLED(CONFIG_PREEMPT_RT))
#else
#define CAN_NEST_SPINLOCKS		(!IS_ENABLED(CONFIG_PREEMPT_RT) && \
					 !IS_ENABLED(CONFIG_PROVE_RAW_LOCK_NESTING))
#endif

/* Call @function, and have lockdep allow that nesting in it. */
static inline void run_nested(void (*function)(void *data), void *data)
{
#ifdef DEFINE_WAIT_OVERRIDE_MAP
	static DEFINE_WAIT_OVERRIDE_MAP(nesting, LD_WAIT_CONFIG);

	lock_map_acquire_try(&nesting);
	function(data);
	lock_map_release(&nesting);
#else
	function(data);
#endif
}

#endif /* KPOOL_TEST_KUNIT_COMPAT_H */
