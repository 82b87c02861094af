// SPDX-License-Identifier: GPL-2.0-only
/* Objects of every size, through every entry point. Each is full of one byte, its tag. */
#include "stress.h"

#define NR_SLOTS	2048
#define BULK_MAX	16

struct slot {
	unsigned long lock;
	void *p;
	size_t size;
	enum stress_pool pool;
	int cpu;
	u8 tag;
};

static struct slot slots[NR_SLOTS];

enum stress_pool stress_pick_pool(struct stress_actor *actor)
{
	u32 draw = stress_below(actor, 16);

	return draw < 8 ? PLAIN : draw < 15 ? LIMITED : THIRD;
}

size_t stress_pick_size(struct stress_actor *actor)
{
	u32 draw = stress_below(actor, 1024);

	if (!draw && actor->context == THREAD)
		return 1 + stress_below(actor, SZ_128K);
	if (draw < 16)
		return 1 + stress_below(actor, SZ_16K);
	if (draw < 96)
		return 1 + stress_below(actor, SZ_4K);
	return draw < 256 ? HOT_SIZE : 1 + stress_below(actor, 256);
}

gfp_t stress_pick_gfp(struct stress_actor *actor, enum stress_pool pool)
{
	static const gfp_t flags[] = {
		GFP_ATOMIC, GFP_NOWAIT, GFP_KERNEL, GFP_KERNEL, GFP_KERNEL, GFP_NOFS, GFP_NOIO,
	};
	gfp_t gfp = flags[stress_below(actor, actor->context == THREAD ? ARRAY_SIZE(flags) : 2)];
	u32 draw = stress_below(actor, 256);

	if (draw < 64)
		gfp |= __GFP_ZERO;
	/* These turn a pool's fast sized free off for good, so the plain pool is spared them. */
	if (draw > 252 && pool != PLAIN)
		gfp |= stress_below(actor, 2) ? __GFP_ACCOUNT : __GFP_THISNODE;
	return gfp | __GFP_NOWARN;
}

/*
 * Only a limit may refuse a caller that can wait: exhaust.c frees memory for it in the end.
 * But that takes the OOM killer, which as with kmalloc() makes no room for a large @size.
 */
bool stress_granted(const void *p, enum stress_pool pool, size_t size, gfp_t gfp)
{
	expect_that(p || pool == LIMITED || !gfpflags_allow_blocking(gfp) ||
		    (gfp & __GFP_THISNODE) ||
		    (size > PAGE_SIZE << PAGE_ALLOC_COSTLY_ORDER && stress_lately_exhausted()),
		    "pool %d refused %zu bytes (%pGg)", pool, size, &gfp);
	return p;
}

static struct slot *lock_any(struct stress_actor *actor)
{
	struct slot *slot = &slots[stress_below(actor, NR_SLOTS)];

	return stress_trylock(&slot->lock) ? slot : NULL;
}

static void fill(struct stress_actor *actor, struct slot *slot, void *p, size_t size)
{
	expect(IS_ALIGNED((unsigned long)p, clamp_t(size_t, size & -size, 8, 64)));
	slot->p = p;
	slot->size = size;
	slot->cpu = raw_smp_processor_id();
	slot->tag = 1 + stress_below(actor, 255);
	memset(p, slot->tag, size);
}

static void verify(const struct slot *slot)
{
	expect(!memchr_inv(slot->p, slot->tag, slot->size));
}

static void *take(struct stress_actor *actor, struct slot *slot)
{
	void *p = slot->p;

	verify(slot);
	actor->crossed += slot->cpu != raw_smp_processor_id();
	slot->p = NULL;
	return p;
}

static void allocate(struct stress_actor *actor, struct slot *slot)
{
	size_t size = stress_pick_size(actor);
	struct stress_call *call;
	gfp_t gfp;
	void *p;

	slot->pool = stress_pick_pool(actor);
	gfp = stress_pick_gfp(actor, slot->pool);
	call = stress_call_to(slot->pool);
	if (!stress_below(actor, 8))
		p = kpool_alloc_node(stress_pools[slot->pool], size, gfp,
				     stress_below(actor, nr_node_ids));
	else if (gfp & __GFP_ZERO)
		p = kpool_zalloc(stress_pools[slot->pool], size, gfp & ~__GFP_ZERO);
	else
		p = kpool_alloc(stress_pools[slot->pool], size, gfp);
	stress_call_end(call);
	if (!stress_granted(p, slot->pool, size, gfp))
		return;
	expect(!want_init_on_alloc(gfp) || !memchr_inv(p, 0, size));
	fill(actor, slot, p, size);
}

static void resize(struct stress_actor *actor, struct slot *slot)
{
	size_t size = stress_pick_size(actor);
	gfp_t gfp = stress_pick_gfp(actor, slot->pool);
	struct stress_call *call = stress_call_to(slot->pool);
	void *p = kpool_realloc(stress_pools[slot->pool], slot->p, size, gfp);

	stress_call_end(call);
	if (!stress_granted(p, slot->pool, size, gfp)) {
		verify(slot);
		return;
	}
	expect(!memchr_inv(p, slot->tag, min(size, slot->size)));
	fill(actor, slot, p, size);
}

/* Free by one of the less common calls. */
static void free_otherwise(struct stress_actor *actor, struct slot *slot)
{
	struct { struct rcu_head rcu; } *p = take(actor, slot);
	u32 draw = stress_below(actor, 8);

	expect(kpool_owns(p));
	if (!draw && slot->size >= sizeof(*p))
		kpool_free_rcu(p, rcu);
	else if (draw & 1)
		kpool_free_sensitive(p);
	else
		kpool_free_any(p);
}

void stress_object_step(struct stress_actor *actor)
{
	struct slot *slot = lock_any(actor);
	u32 draw = stress_below(actor, 6);

	if (!slot)
		return;
	if (!slot->p)
		allocate(actor, slot);
	else if (!draw)
		resize(actor, slot);
	else if (draw == 5)
		free_otherwise(actor, slot);
	else if (draw & 1)
		kpool_free_sized(stress_pools[slot->pool], take(actor, slot), slot->size);
	else
		kpool_free(take(actor, slot));
	actor->operations++;
	stress_unlock(&slot->lock);
}

/* Allocate a batch into any slots, and free in one call the mixture that it displaces. */
void stress_bulk_step(struct stress_actor *actor)
{
	size_t i, n = 1 + stress_below(actor, BULK_MAX), size = 1 + stress_below(actor, 320);
	enum stress_pool pool = stress_pick_pool(actor);
	gfp_t gfp = stress_pick_gfp(actor, pool);
	struct stress_call *call = stress_call_to(pool);
	void *batch[BULK_MAX];
	bool granted;

	granted = kpool_alloc_bulk(stress_pools[pool], size, gfp, n, batch);
	stress_call_end(call);
	if (!granted) {
		stress_granted(NULL, pool, size, gfp);
		return;
	}
	for (i = 0; i < n; i++) {
		struct slot *slot = stress_below(actor, 2) ? lock_any(actor) : NULL;
		void *p = batch[i];

		expect(!want_init_on_alloc(gfp) || !memchr_inv(p, 0, size));
		if (slot) {
			batch[i] = slot->p ? take(actor, slot) : NULL;
			slot->pool = pool;
			fill(actor, slot, p, size);
			stress_unlock(&slot->lock);
		}
		actor->operations += 1 + !!batch[i];
	}
	kpool_free_bulk(n, batch);
}

/* For the handlers: free a few of the limited pool's objects, as a cache would. */
bool stress_evict(void)
{
	static atomic_t hand;
	unsigned int i, first = atomic_add_return(8, &hand);
	bool freed = false;

	for (i = 0; i < 8; i++) {
		struct slot *slot = &slots[(first + i) % NR_SLOTS];

		if (!stress_trylock(&slot->lock))
			continue;
		if (slot->p && slot->pool == LIMITED) {
			verify(slot);
			kpool_free(slot->p);
			slot->p = NULL;
			freed = true;
		}
		stress_unlock(&slot->lock);
	}
	return freed;
}

void stress_objects_audit(struct stress_books *books)
{
	struct slot *slot;

	for (slot = slots; slot < slots + NR_SLOTS; slot++) {
		if (slot->p) {
			verify(slot);
			books->objects[slot->pool]++;
		}
	}
}

void stress_objects_free(void)
{
	struct slot *slot;

	for (slot = slots; slot < slots + NR_SLOTS; slot++)
		kpool_free(slot->p);
}
