// SPDX-License-Identifier: GPL-2.0-only
/* Fill shared arenas from threads and timers. owners.c shows any overlap. */
#include "nolock.h"

#define FULL	SZ_512K

struct row {
	struct llist_node node;
	u16 length;
	u8 bytes[];	/* each is the low byte of @length */
};

static size_t row_size(size_t length)
{
	return offsetof(struct row, bytes) + length;
}

struct table *table_create(struct kpool *pool)
{
	struct table *table = kzalloc(sizeof(*table), GFP_KERNEL | __GFP_NOFAIL);

	table->arena = kpool_shared_arena_create(pool);
	if (expect(!IS_ERR(table->arena)))
		return table;
	kfree(table);
	return NULL;
}

/* The caller holds RCU or users_lock. */
void use_table(gfp_t gfp, enum event event)
{
	/* Pairs with furnish(). */
	struct table *table = smp_load_acquire(&sites[!random_below(16)].table);
	size_t length = random_below(random_below(128) ? 48 : 3000);
	struct row *row;

	if (!table || kpool_shared_arena_usage(table->arena) > FULL)
		return;
	row = kpool_shared_arena_alloc(table->arena, row_size(length), gfp | __GFP_NOWARN);
	if (!row || !owners_claim(row, row_size(length)))
		return;
	row->length = length;
	memset(row->bytes, (u8)length, length);
	llist_add(&row->node, &table->rows);
	this_cpu_inc(counts.events[event]);
}

void table_destroy(struct table *table)
{
	struct llist_node *node;
	size_t bytes = 0;

	if (!table)
		return;
	for (node = table->rows.first; node; node = node->next) {
		struct row *row = container_of(node, struct row, node);

		expect(!memchr_inv(row->bytes, (u8)row->length, row->length));
		owners_release(row, row_size(row->length));
		bytes += row_size(row->length);
	}
	expect(bytes <= kpool_shared_arena_usage(table->arena));
	kpool_shared_arena_destroy(table->arena);
	kfree(table);
}
