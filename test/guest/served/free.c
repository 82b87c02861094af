// SPDX-License-Identifier: GPL-2.0-only
/* Every way to free or resize, by name. */
#include <linux/kmemleak.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/rcupdate.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "plain.h"

static const struct {
	const char *name;
	void (*function)(const void *p);
} by_pointer[] = {
	{ "kfree_by_pointer", kfree },
	{ "kfree_const", kfree_const },
	{ "kfree_sensitive", kfree_sensitive },
	{ "kvfree", kvfree },
	{ "kvfree_atomic", kvfree_atomic },
	{ "vfree", vfree },
};

static void free_at_end_of_scope(void *p)
{
	void *scoped __free(kfree) = p;
}

static void free_deferred(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct deferred, rcu));
}

static int give_away(const char *call, void *p, size_t size)
{
	typeof(outsider_free) *outsider = symbol_get(outsider_free);
	int err;

	if (!outsider)
		return -ENOENT;
	err = outsider(call, plain_cache, p, size);
	symbol_put(outsider_free);
	return err;
}

/* The kernel frees a device's data with the device. */
static int give_to_device(void *p)
{
	struct platform_device *device = platform_device_alloc("plain", 0);

	if (!device)
		return -ENOMEM;
	device->dev.platform_data = p;
	platform_device_put(device);
	return 0;
}

static int misuse(const char *call, void *p)
{
	void *again = p;

	OPTIMIZER_HIDE_VAR(again);
	preempt_disable();
	kfree(p);
	if (!strcmp(call, "twice"))
		kfree(again);
	else
		WRITE_ONCE(*(long *)again, 1);
	preempt_enable();
	return 0;
}

static int release_newer(const char *call, struct deferred *deferred)
{
#ifdef kmalloc_nolock
	unsigned long flags;

	if (!strcmp(call, "kfree_nolock")) {
		kfree_nolock(deferred);
		return 0;
	}
	if (!strcmp(call, "kfree_nolock_irqs_off")) {
		local_irq_save(flags);
		kfree_nolock(deferred);
		local_irq_restore(flags);
		return 0;
	}
#endif
#ifdef kfree_rcu_nolock
	if (!strcmp(call, "kfree_rcu_nolock")) {
		struct { struct kvfree_rcu_head head; } *object = (void *)deferred;

		kfree_rcu_nolock(object, head);
		return 0;
	}
#endif
	return -EINVAL;
}

noinline int release(const char *call, void *p, size_t size)
{
	struct deferred *deferred = p;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(by_pointer); i++) {
		if (!strcmp(call, by_pointer[i].name)) {
			by_pointer[i].function(p);
			return 0;
		}
	}

	if (!strcmp(call, "kfree"))
		kfree(p);
	else if (!strcmp(call, "__free"))
		free_at_end_of_scope(p);
	else if (!strcmp(call, "kvfree_sensitive"))
		kvfree_sensitive(p, size);
	else if (!strcmp(call, "kfree_bulk"))
		kfree_bulk(1, &p);
	else if (!strcmp(call, "kfree_rcu"))
		kfree_rcu(deferred, rcu);
	else if (!strcmp(call, "kfree_rcu_mightsleep"))
		kfree_rcu_mightsleep(deferred);
	else if (!strcmp(call, "call_rcu"))
		call_rcu(&deferred->rcu, free_deferred);
	else if (!strcmp(call, "kmem_cache_free"))
		kmem_cache_free(plain_cache, p);
	else if (!strcmp(call, "realloc_to_nothing"))
		return ZERO_OR_NULL_PTR(krealloc(p, 0, GFP_KERNEL)) ? 0 : -EBADMSG;
	else if (!strcmp(call, "leak"))
		kmemleak_ignore(p);
	else if (str_has_prefix(call, "outside_"))
		return give_away(call + strlen("outside_"), p, size);
	else if (!strcmp(call, "platform_data"))
		return give_to_device(p);
	else if (!strcmp(call, "twice") || !strcmp(call, "then_write"))
		return misuse(call, p);
	else
		return release_newer(call, p);
	return 0;
}

noinline void *resize(const char *call, void *p, size_t old_size, size_t size)
{
	CALL(call, krealloc, p, size, GFP_KERNEL);
	CALL(call, krealloc_array, p, size / 4, 4, GFP_KERNEL);
#ifdef krealloc_node
	CALL(call, krealloc_node, p, size, GFP_KERNEL, numa_node_id());
	CALL(call, kvrealloc_node, p, size, GFP_KERNEL, numa_node_id());
#endif
#ifdef __KPOOL_HAS_EXPORTED_VREALLOC_NODE_ALIGN_NOPROF
	CALL(call, vrealloc, p, size, GFP_KERNEL);
#endif
	if (!strcmp(call, "in_place"))
		return krealloc(p, size, GFP_KERNEL) == p ? p : ERR_PTR(-EBADMSG);
	if (!strcmp(call, "kvrealloc"))
		return compat_kvrealloc(p, old_size, size, GFP_KERNEL);
	return ERR_PTR(-EINVAL);
}
