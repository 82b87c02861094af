// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache that stays in its budget without counting bytes: its pool has a
 * limit, and the pool's handler evicts the entry that was used longest ago.
 *
 * Write a number to /sys/kernel/debug/cache/lookup, and read the counters beside
 * it. The budget can be changed in /sys/kernel/debug/kpool/pools/cache/limit.
 */
#include <kpool.h>
#include <linux/debugfs.h>
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/sizes.h>

struct entry {
	struct hlist_node by_key;
	struct list_head by_age;
	u64 key;
	char value[216];
};

struct cache {
	struct kpool *pool;
	struct kpool_oom_handler handler;
	struct mutex lock;		/* guards all below, and is held for every allocation */
	DECLARE_HASHTABLE(entries, 10);
	struct list_head ages;		/* oldest first */
	u64 hits, misses, evictions;
};

static struct cache the_cache;
static struct dentry *dir;

static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct cache *cache = container_of(handler, struct cache, handler);
	struct entry *oldest = list_first_entry_or_null(&cache->ages, struct entry, by_age);

	/* A handler runs in the call that allocates, under that caller's locks. */
	lockdep_assert_held(&cache->lock);
	if (!oldest)
		return false;
	hash_del(&oldest->by_key);
	list_del(&oldest->by_age);
	kpool_free(oldest);
	cache->evictions++;
	return true;
}

static int find_or_add(struct cache *cache, u64 key)
{
	struct entry *entry;

	hash_for_each_possible(cache->entries, entry, by_key, key) {
		if (entry->key == key) {
			list_move_tail(&entry->by_age, &cache->ages);
			cache->hits++;
			return 0;
		}
	}

	entry = kpool_alloc(cache->pool, sizeof(*entry), GFP_KERNEL);
	if (!entry)
		return -ENOMEM;
	entry->key = key;
	snprintf(entry->value, sizeof(entry->value), "what a slow device has under %llu", key);
	hash_add(cache->entries, &entry->by_key, key);
	list_add_tail(&entry->by_age, &cache->ages);
	cache->misses++;
	return 0;
}

static int lookup(void *data, u64 key)
{
	struct cache *cache = data;
	int err;

	mutex_lock(&cache->lock);
	err = find_or_add(cache, key);
	mutex_unlock(&cache->lock);
	return err;
}
DEFINE_DEBUGFS_ATTRIBUTE(lookup_fops, NULL, lookup, "%llu\n");

static int __init cache_init(void)
{
	struct cache *cache = &the_cache;

	mutex_init(&cache->lock);
	hash_init(cache->entries);
	INIT_LIST_HEAD(&cache->ages);

	cache->pool = kpool_create("cache", &(struct kpool_options){ .limit = SZ_256K });
	if (IS_ERR(cache->pool))
		return PTR_ERR(cache->pool);
	cache->handler.reclaim = evict;
	kpool_set_oom_handler(cache->pool, &cache->handler);

	dir = debugfs_create_dir("cache", NULL);
	debugfs_create_file_unsafe("lookup", 0200, dir, cache, &lookup_fops);
	debugfs_create_u64("hits", 0444, dir, &cache->hits);
	debugfs_create_u64("misses", 0444, dir, &cache->misses);
	debugfs_create_u64("evictions", 0444, dir, &cache->evictions);
	return 0;
}
module_init(cache_init);

static void __exit cache_exit(void)
{
	struct entry *entry, *next;

	debugfs_remove(dir);
	list_for_each_entry_safe(entry, next, &the_cache.ages, by_age)
		kpool_free(entry);
	kpool_destroy(the_cache.pool);
}
module_exit(cache_exit);

MODULE_DESCRIPTION("A cache that evicts to stay within its pool's limit");
MODULE_LICENSE("GPL");
