/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests' modules use and an older kernel lacks. kernel.probes finds out which. */
#ifndef KPOOL_TEST_COMPAT_H
#define KPOOL_TEST_COMPAT_H

#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/preempt.h>

#ifndef in_hardirq
#define in_hardirq			in_irq
#endif

#ifndef __KPOOL_HAS_INTERRUPT_CONTEXT_LEVEL
#define interrupt_context_level()	(in_nmi() ? 3 : in_irq() ? 2 : !!in_serving_softirq())
#endif

#ifndef __KPOOL_HAS_KMALLOC_SIZE_ROUNDUP
#define kmalloc_size_roundup		roundup_pow_of_two
#endif

#ifndef __KPOOL_HAS_KMAP_LOCAL_PAGE
#define kmap_local_page			kmap_atomic
#define kunmap_local			kunmap_atomic
#endif

#ifndef __KPOOL_HAS_KTHREAD_COMPLETE_AND_EXIT
#define kthread_complete_and_exit	complete_and_exit
#endif

#ifndef __KPOOL_HAS_CPUMASK_NTH
static inline unsigned int cpumask_nth(unsigned int n, const struct cpumask *mask)
{
	unsigned int cpu;

	for_each_cpu(cpu, mask)
		if (!n--)
			return cpu;
	return nr_cpu_ids;
}
#endif

#ifndef __KPOOL_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif /* KPOOL_TEST_COMPAT_H */
