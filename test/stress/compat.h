/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernel versions, for the modules under this directory. */
#ifndef STRESS_COMPAT_H
#define STRESS_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
static inline void stress_timer_setup(struct hrtimer *timer,
				      enum hrtimer_restart (*function)(struct hrtimer *),
				      enum hrtimer_mode mode)
{
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
}
#else
#define stress_timer_setup(timer, function, mode) \
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode)
#endif

#endif /* STRESS_COMPAT_H */
