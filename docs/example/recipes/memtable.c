// SPDX-License-Identifier: GPL-2.0-only
/*
 * A table that many CPUs fill and one owner drops. Write numbers to "add" in
 * /sys/kernel/debug/memtable, from any number of processes. A write to "flush"
 * starts a new table, and logs what the old one held.
 */
#include <kpool.h>
#include <linux/debugfs.h>
#include <linux/hash.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/rcupdate.h>

#define BUCKET_BITS	8

struct entry {
	struct llist_node node;
	u64 key;
};

struct memtable {
	struct kpool_shared_arena *arena;	/* holds every entry */
	struct llist_head buckets[1 << BUCKET_BITS];
};

static struct memtable __rcu *live;
static struct dentry *dir;

static struct memtable *memtable_create(void)
{
	struct memtable *table = kpool_zalloc(kpool_default, sizeof(*table), GFP_KERNEL);

	if (!table)
		return NULL;
	table->arena = kpool_shared_arena_create(kpool_default);
	if (IS_ERR(table->arena)) {
		kpool_free(table);
		return NULL;
	}
	return table;
}

static int add(void *unused, u64 key)
{
	struct memtable *table;
	struct entry *entry;

	rcu_read_lock();
	table = rcu_dereference(live);
	entry = kpool_shared_arena_alloc(table->arena, sizeof(*entry), GFP_ATOMIC);
	if (entry) {
		entry->key = key;
		llist_add(&entry->node, &table->buckets[hash_64(key, BUCKET_BITS)]);
	}
	rcu_read_unlock();
	return entry ? 0 : -ENOMEM;
}
DEFINE_DEBUGFS_ATTRIBUTE(add_fops, NULL, add, "%llu\n");

/* A database would write the entries to its disk here. */
static void write_out(const struct memtable *table)
{
	const struct entry *entry;
	u64 count = 0, sum = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(table->buckets); i++) {
		llist_for_each_entry(entry, table->buckets[i].first, node) {
			count++;
			sum += entry->key;
		}
		cond_resched();
	}
	pr_info("memtable: %llu keys that add up to %llu, in %zu bytes\n", count, sum,
		kpool_shared_arena_usage(table->arena));
}

static void replace(struct memtable *new)
{
	struct memtable *old = (void __force *)xchg(&live, RCU_INITIALIZER(new));

	synchronize_rcu();	/* now nobody adds to the old one */
	write_out(old);
	kpool_shared_arena_destroy(old->arena);
	kpool_free(old);
}

static int flush(void *unused, u64 value)
{
	struct memtable *new = memtable_create();

	if (!new)
		return -ENOMEM;
	replace(new);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(flush_fops, NULL, flush, "%llu\n");

static int __init memtable_init(void)
{
	struct memtable *table = memtable_create();

	if (!table)
		return -ENOMEM;
	rcu_assign_pointer(live, table);

	dir = debugfs_create_dir("memtable", NULL);
	debugfs_create_file_unsafe("add", 0200, dir, NULL, &add_fops);
	debugfs_create_file_unsafe("flush", 0200, dir, NULL, &flush_fops);
	return 0;
}
module_init(memtable_init);

static void __exit memtable_exit(void)
{
	debugfs_remove(dir);
	replace(NULL);
}
module_exit(memtable_exit);

MODULE_DESCRIPTION("A table in a shared arena, which many CPUs fill and one owner drops");
MODULE_LICENSE("GPL");
