/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests need that differs between kernel versions. */
#ifndef KPOOL_TEST_COMPAT_H
#define KPOOL_TEST_COMPAT_H

#include <linux/hrtimer.h>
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

#endif /* KPOOL_TEST_COMPAT_H */
