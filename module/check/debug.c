// SPDX-License-Identifier: GPL-2.0-only
/* Which pools are debug pools, and the life of the tracker that each of them owns. */
#include <linux/ctype.h>
#include <linux/glob.h>
#include <linux/moduleparam.h>

#include "block/request.h"
#include "check/finding.h"
#include "check/guard.h"
#include "pool/pool.h"

/* Between the names in the debug parameter. */
#define SEPARATORS	", \t\r\n"

static char debug[256];
static struct kparam_string debug_string = { .maxlen = sizeof(debug), .string = debug };

/* Not the module's parameter lock: a consumer may create a pool while it holds its own. */
static DEFINE_MUTEX(debug_lock);

static int set_debug(const char *value, const struct kernel_param *param)
{
	const char *c;

	for (c = value; c && *c; c++) {
		if (isascii(*c) && (strchr(SEPARATORS, *c) || (isgraph(*c) && *c != '/')))
			continue;
		pr_err("debug takes a list of names, and no name has the character \"%1pE\"\n",
		       c);
		return -EINVAL;
	}
	if (!IS_ENABLED(CONFIG_GLOB) && value && strpbrk(value, "*?["))
		pr_warn("this kernel has no CONFIG_GLOB, so debug matches only whole names and \"*\"\n");

	guard(mutex)(&debug_lock);
	return param_set_copystring(value, param);
}

#define DEBUG_HELP "Make debug pools of those created with these names (NAME[,NAME], globs allowed)"

/* A module that embeds kpool may well have a "debug" of its own. */
#ifdef __KPOOL_EMBED
module_param_call(kpool_debug, set_debug, param_get_string, &debug_string, 0644);
MODULE_PARM_DESC(kpool_debug, DEBUG_HELP);
#else
module_param_call(debug, set_debug, param_get_string, &debug_string, 0644);
MODULE_PARM_DESC(debug, DEBUG_HELP);
#endif

/* A name such as "q[0]" matches itself, although as a glob it would not. */
static bool matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !strcmp(pattern, "*") ||
	       (IS_ENABLED(CONFIG_GLOB) && glob_match(pattern, name));
}

static bool is_named(const char *name)
{
	char patterns[sizeof(debug)], *rest = patterns, *pattern;

	mutex_lock(&debug_lock);
	strscpy(patterns, debug, sizeof(patterns));
	mutex_unlock(&debug_lock);

	while ((pattern = strsep(&rest, SEPARATORS)))
		if (matches(pattern, name))
			return true;
	return false;
}

static unsigned int nr_debug_pools;	/* kpool_pools_lock */

/*
 * While a debug pool exists, no other takes a sized free on trust: the object may be
 * guarded. A debug pool's own lists have no room, so its sized frees are checked anyway.
 */
static void count_debug_pools(struct kpool *new, int change)
{
	struct kpool *pool;

	guard(mutex)(&kpool_pools_lock);
	nr_debug_pools += change;
	if (change && (!nr_debug_pools || nr_debug_pools == change))
		list_for_each_entry(pool, &kpool_pools, list)
			assign_bit(__KPOOL_CARE_DEBUG, &pool->head.careful, nr_debug_pools);
	if (new)
		assign_bit(__KPOOL_CARE_DEBUG, &new->head.careful, nr_debug_pools && !new->debug);
}

/* Make @pool a debug pool, if its creator has @asked, or the parameter has either of its names. */
int kpool_debug_create(struct kpool *pool, const char *name, bool asked)
{
	struct kpool_debug *state;
	int err;

	if (!asked && !is_named(name) && !is_named(pool->account.name)) {
		count_debug_pools(pool, 0);
		return 0;
	}
	state = kzalloc(sizeof(*state), GFP_KERNEL);
	if (!state)
		return -ENOMEM;
	spin_lock_init(&state->lock);
	INIT_LIST_HEAD(&state->quarantine);
	err = kpool_tracker_init(&state->tracker, &pool->account, kpool_guard_lost);
	if (err) {
		kfree(state);
		return err;
	}
	pool->debug = state;
	count_debug_pools(pool, 1);
	return 0;
}

/* @pool is being destroyed, so what is live has leaked. A debug pool knows whose that is. */
void kpool_debug_report(struct kpool *pool, const struct kpool_stats *stats)
{
	struct kpool_finding finding = {
		.what = "leak",
		.account = &pool->account,
		.count = stats->objects + stats->arena_blocks,
		.bytes = stats->bytes_in_use + stats->arena_bytes,
	};

	if (pool->debug)
		kpool_tracker_report(&pool->debug->tracker);
	else
		kpool_finding_add(&finding, "live when the pool was destroyed");
}

/* Its last object has been freed, and a grace period has passed; or kpool is stopping. */
void kpool_debug_release(struct kpool *pool)
{
	count_debug_pools(NULL, -1);
	kpool_tracker_exit(&pool->debug->tracker);
	kfree(pool->debug);
}

int kpool_fail_nth(struct kpool *pool, unsigned long n)
{
	if (!pool->debug)
		return -EINVAL;
	kpool_tracker_fail_nth(&pool->debug->tracker, n);
	return 0;
}
EXPORT_SYMBOL_GPL(kpool_fail_nth);

/* Whether @req has been chosen to fail. It is NULL for a call that takes no lock. */
bool kpool_debug_should_fail(struct kpool *pool, const struct kpool_request *req)
{
	struct kpool_tracker *tracker = &pool->debug->tracker;
	struct kpool_site *site = NULL;

	if (req && kpool_sweeping())
		site = kpool_site_here(tracker, req->caller, KPOOL_STACK_OWN,
				       kpool_gfp_metadata(req->gfp));
	return kpool_tracker_should_fail(tracker, site);
}
