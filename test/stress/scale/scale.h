/* SPDX-License-Identifier: GPL-2.0-only */
/* What the scale test's files share. They measure, and the guest scripts judge the figures. */
#ifndef SCALE_H
#define SCALE_H

#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/sched.h>

#include "../common/common.h"

#define MAX_VARIANTS	8

struct subject {
	const char *name;
	/* @variant is an index in @variants. Returns 0 or a negative errno. */
	int (*measure)(unsigned int variant, unsigned long count);
	const char *variants[MAX_VARIANTS];
};

extern const struct subject meter_subject, timer_subject, gaps_subject, live_subject, churn_subject;
extern const struct subject names_subject, destroy_subject, retired_subject, limit_subject;
extern const struct subject realloc_subject, turns_subject, flood_subject, idle_subject;

/* Log the figures of the measurement that is running, as pairs of a key and a number. */
__printf(1, 2) void report(const char *fmt, ...);

/* Totals over the spans between each meter_start() and meter_stop(). */
struct meter {
	u64 own;	/* instructions of the caller */
	u64 all;	/* and of every task, so that work which is left to a worker counts */
	u64 elapsed;	/* nanoseconds of the guest's clock, with sleeps */
};

void meter_start(struct meter *meter);
void meter_stop(struct meter *meter);
void settle(void);

/*
 * A cost that grows could keep a guest busy for hours. So loops stop at a deadline
 * on the guest's clock, report what they have done, and return -ETIME.
 */
static inline unsigned long deadline_in(unsigned int seconds)
{
	return jiffies + seconds * HZ;
}

static inline u64 mean(u64 total, u64 count)
{
	return count ? div64_u64(total, count) : 0;
}

/* A pool whose handler evicts the oldest entry at each call. One task uses it. */
struct lru {
	struct kpool *pool;
	struct kpool_oom_handler handler;
	struct list_head entries;
	unsigned long evictions;
};

int lru_create(struct lru *lru, size_t limit);
int lru_add(struct lru *lru, size_t size);
int lru_fill(struct lru *lru, size_t size);
void lru_destroy(struct lru *lru);

#endif /* SCALE_H */
