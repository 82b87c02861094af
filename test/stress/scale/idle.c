// SPDX-License-Identifier: GPL-2.0-only
/* How much memory many pools keep in all, soon after each has freed everything. */
#include "scale.h"

#define PAUSE_MS	200	/* for workers; far less than the pools' timer takes */

enum { SMALL_BURST, LARGE_BURST, CYCLES };

static const struct load {
	size_t size, bytes;
	unsigned int rounds;
} loads[] = {
	[SMALL_BURST] = { SZ_1K, 48 * SZ_1M, 1 },
	[LARGE_BURST] = { SZ_16K, 48 * SZ_1M, 1 },
	/* A CPU's list grows with use, so it takes some rounds to hold all that it may. */
	[CYCLES] = { 256, 400 * SZ_1K, 4 },
};

static int fill_and_empty(struct kpool *pool, const struct load *load)
{
	struct list_head *object, *next;
	LIST_HEAD(objects);
	size_t bytes;

	for (bytes = 0; bytes < load->bytes; bytes += load->size) {
		object = kpool_alloc(pool, load->size, GFP_KERNEL);
		if (!object)
			break;
		list_add_tail(object, &objects);
	}
	list_for_each_safe(object, next, &objects)
		kpool_free(object);
	cond_resched();
	return bytes < load->bytes ? -ENOMEM : 0;
}

static int load_pools(struct kpool **pools, unsigned long count, const struct load *load)
{
	unsigned long i, began = jiffies;
	unsigned int round;
	u64 held = 0;
	int err = 0;

	for (i = 0; !err && i < count; i++)
		for (round = 0; !err && round < load->rounds; round++)
			err = fill_and_empty(pools[i], load);
	msleep(PAUSE_MS);
	for (i = 0; i < count; i++)
		held += stats_of(pools[i]).bytes_held;
	report("held_KiB %llu after_ms %u", held / SZ_1K, jiffies_to_msecs(jiffies - began));
	return err;
}

/* Load @count pools in turn. The script keeps the caller to one CPU. */
static int measure_idle(unsigned int variant, unsigned long count)
{
	struct kpool **pools = kvcalloc(count, sizeof(*pools), GFP_KERNEL);
	unsigned long i;
	char name[32];
	int err = 0;

	if (!pools)
		return -ENOMEM;
	for (i = 0; !err && i < count; i++) {
		snprintf(name, sizeof(name), "idle%lu", i);
		pools[i] = kpool_create(name, NULL);
		err = PTR_ERR_OR_ZERO(pools[i]);
	}
	err = err ?: load_pools(pools, count, &loads[variant]);
	for (i = 0; i < count; i++)
		kpool_destroy(pools[i]);
	kvfree(pools);
	return err;
}

const struct subject idle_subject = {
	"idle", measure_idle, { "small_burst", "large_burst", "cycles" }
};
