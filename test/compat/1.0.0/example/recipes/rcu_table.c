// SPDX-License-Identifier: GPL-2.0-only
/*
 * A table that readers use without a lock, and that is replaced whole. Write
 * "key=value,key=value" to /sys/module/rcu_table/parameters/table, and read it there.
 */
#include <kpool.h>
#include <linux/module.h>
#include <linux/rcupdate.h>

struct row {
	struct row *next;
	const char *key, *value;
};

struct table {
	struct kpool_arena arena;	/* holds every row and string */
	struct row *rows;
	struct rcu_head rcu;
};

/* The kernel runs one call to a module's parameters at a time, so writers need no lock. */
static struct table __rcu *live;

static int parse(struct table *table, const char *text)
{
	char *rest = kpool_arena_strndup(&table->arena, text, strcspn(text, "\n"), GFP_KERNEL);
	struct row *row, **link = &table->rows;
	char *pair;

	if (!rest)
		return -ENOMEM;
	while ((pair = strsep(&rest, ","))) {
		row = kpool_arena_zalloc(&table->arena, sizeof(*row), GFP_KERNEL);
		if (!row)
			return -ENOMEM;
		row->key = strsep(&pair, "=");
		row->value = pair;
		if (!row->value)
			return -EINVAL;
		*link = row;
		link = &row->next;
	}
	return 0;
}

static int table_init(struct table *table, const char *text)
{
	int err;

	kpool_arena_init(&table->arena, kpool_default);
	err = parse(table, text);
	if (err)
		kpool_arena_destroy(&table->arena);
	return err;
}

static void table_free(struct rcu_head *rcu)
{
	struct table *table = container_of(rcu, struct table, rcu);

	kpool_arena_destroy(&table->arena);
	kpool_free(table);
}

static void publish(struct table *table)
{
	struct table *old = rcu_replace_pointer(live, table, true);

	if (old)
		call_rcu(&old->rcu, table_free);
}

static int table_set(const char *text, const struct kernel_param *param)
{
	struct table *table = kpool_new(kpool_default, struct table, GFP_KERNEL, table_init, text);

	if (IS_ERR(table))
		return PTR_ERR(table);
	publish(table);
	return 0;
}

static int table_get(char *page, const struct kernel_param *param)
{
	const struct table *table;
	const struct row *row;
	int length = 0;

	rcu_read_lock();
	table = rcu_dereference(live);
	for (row = table ? table->rows : NULL; row; row = row->next)
		length += sysfs_emit_at(page, length, "%s %s\n", row->key, row->value);
	rcu_read_unlock();
	return length;
}

/* Called at unload, once the file is gone. table_free() must run while its code is here. */
static void table_unload(void *unused)
{
	publish(NULL);
	rcu_barrier();
}

static const struct kernel_param_ops table_ops = {
	.set = table_set,
	.get = table_get,
	.free = table_unload,
};
module_param_cb(table, &table_ops, NULL, 0600);

MODULE_DESCRIPTION("A table in an arena, replaced under RCU");
MODULE_LICENSE("GPL");
