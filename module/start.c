// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping kpool. */
#include "cache/class.h"
#include "cache/shuffle.h"
#include "check/tracker.h"
#include "core/debugfs.h"
#include "pool/create.h"
#include "pool/reclaim.h"
#include "start.h"

int kpool_start(void)
{
	int err;

	kpool_class_init();
	kpool_shuffle_init();
	err = kpool_map_init();
	if (err)
		return err;
	err = kpool_block_init();
	if (err)
		goto exit_map;
	err = kpool_free_rcu_init();
	if (err)
		goto exit_block;
	kpool_debugfs_init();
	err = kpool_check_init() ?: kpool_pools_init();
	if (err)
		goto exit_debugfs;
	return 0;

exit_debugfs:
	kpool_debugfs_exit();
	kpool_check_exit();
	kpool_free_rcu_exit();
exit_block:
	kpool_block_exit();
exit_map:
	kpool_map_exit();
	return err;
}

void kpool_stop(void)
{
	kpool_pools_exit();
	kpool_debugfs_exit();
	kpool_check_exit();
	kpool_free_rcu_exit();
	kpool_block_exit();
	kpool_map_exit();
}
