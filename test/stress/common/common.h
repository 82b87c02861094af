/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts that the stress modules share. Each module links its own copy; see common.mk. */
#ifndef STRESS_COMMON_H
#define STRESS_COMMON_H

#include <kpool.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "../../cgroup.h"
#include "../../compat.h"

/* control.c */
extern unsigned int stress_seed;
extern atomic_t stress_faults;

/* For any context. A broken expectation fails the command in progress, and all later ones. */
#define expect_that(truth, fmt, ...) ({						\
	bool __holds = (truth);							\
										\
	if (unlikely(!__holds) && atomic_inc_return(&stress_faults) <= 10)	\
		pr_err("broken: " fmt ", in %s()\n", ##__VA_ARGS__, __func__);	\
	__holds;								\
})

#define expect(truth)	expect_that(truth, "%s", #truth)

static inline int verdict(void)
{
	return atomic_read(&stress_faults) ? -EIO : 0;
}

static inline struct kpool_stats stats_of(struct kpool *pool)
{
	struct kpool_stats stats;

	kpool_get_stats(pool, &stats);
	return stats;
}

struct command {
	const char *name;
	int (*run)(unsigned long number);
};

int control_open(const struct command *commands, u64 (*progress)(void));
void control_close(void);
u32 random_below(u32 bound);
void expect_drained(struct kpool *pool);

/* crew.c: threads that each call @step over and over. They slow down after a fault. */
struct crew {
	void (*step)(unsigned int index);
	unsigned int count;
	struct crew_member {
		struct crew *crew;
		struct task_struct *task;
	} *members;
};

int crew_start(struct crew *crew, const char *name, unsigned int count,
	       void (*step)(unsigned int index));
void crew_stop(struct crew *crew);

/* owners.c */
int owners_init(void);
void owners_exit(void);
bool owners_claim(const void *p, size_t size);
void owners_release(const void *p, size_t size);

#endif /* STRESS_COMMON_H */
