/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests need that differs between kernel versions. */
#ifndef KPOOL_TEST_COMPAT_H
#define KPOOL_TEST_COMPAT_H

#include <kunit/test.h>
#include <linux/hrtimer.h>
#include <linux/mman.h>
#include <linux/version.h>

static inline void setup_hrtimer(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 enum hrtimer_mode mode)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#else
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#endif
}

/* User memory that goes with the case, or NULL where KUnit cannot map any. */
static inline void __user *map_user_memory(struct kunit *test, size_t size)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0) || !IS_BUILTIN(CONFIG_KUNIT)
	return NULL;
#else
	unsigned long address = kunit_vm_mmap(test, NULL, 0, size, PROT_READ | PROT_WRITE,
					      MAP_ANONYMOUS | MAP_PRIVATE, 0);

	KUNIT_ASSERT_FALSE(test, !address || IS_ERR_VALUE(address));
	return (void __user *)address;
#endif
}

#endif /* KPOOL_TEST_COMPAT_H */
