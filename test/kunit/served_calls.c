// SPDX-License-Identifier: GPL-2.0-only
/* kmalloc's family in a served module. Kbuild renames this file's imports. */
#include "slab_calls.h"

const struct allocator served_allocator = { .name = "served kmalloc", SLAB_CALLS };

void served_kvfree_sensitive(void *p, size_t size)
{
	kvfree_sensitive(p, size);
}

void served_kfree_rcu_mightsleep(void *p)
{
#ifdef kfree_rcu_mightsleep
	kfree_rcu_mightsleep(p);
#else
	kvfree_rcu(p);
#endif
}
