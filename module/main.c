// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping kpool, as kpool.ko or inside another module. See docs/design.md. */
#include <linux/module.h>

#include "block/defer.h"
#include "block/index.h"
#include "block/page.h"
#include "cache/class.h"
#include "check/reach.h"
#include "check/tracker.h"
#include "install/embed.h"
#include "pool/pool.h"

/* Each part needs those above it. One that fails to start has undone its own work. */
static const struct {
	int (*start)(void);
	void (*stop)(void);
} parts[] = {
	{ kpool_map_init, kpool_map_exit },
	{ NULL, kpool_index_exit },
	{ kpool_work_init, kpool_work_exit },
	{ kpool_defer_init, kpool_defer_exit },
	{ kpool_debugfs_init, kpool_debugfs_exit },
	{ kpool_check_init, kpool_check_exit },
	{ kpool_pools_init, kpool_pools_exit },
	{ kpool_reach_init, kpool_reach_exit },
};

static unsigned int started;

int kpool_start(void)
{
	int cpu, err = 0;

	for_each_possible_cpu(cpu)
		kpool_node_update(cpu);
	kpool_class_init();
	while (!err && started < ARRAY_SIZE(parts)) {
		err = parts[started].start ? parts[started].start() : 0;
		started += !err;
	}
	if (err)
		kpool_stop();
	return err;
}

void kpool_stop(void)
{
	while (started)
		parts[--started].stop();
}

#ifndef __KPOOL_EMBED
/* See internal/release.h. The extra step expands the name. Any licence may refer to it. */
#define EXPORT_RELEASE(name) EXPORT_SYMBOL(name)
const char __KPOOL_RELEASE;
EXPORT_RELEASE(__KPOOL_RELEASE);

module_init(kpool_start);
module_exit(kpool_stop);

MODULE_DESCRIPTION("Pools, arenas and a memory checker for other modules");
MODULE_LICENSE("GPL");
MODULE_VERSION(KPOOL_VERSION_STRING);
#endif
