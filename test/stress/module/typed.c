// SPDX-License-Identifier: GPL-2.0-only
/*
 * Typed caches: each pool has one of every kind, and one more comes and goes.
 * The first word of an object names its cache, and readers that take no lock
 * check that word in the type-safe ones.
 */
#include "stress.h"

/* A cache's kind is a sum of these. */
#define CONSTRUCTED	1
#define TYPE_SAFE	2
#define NR_KINDS	4

#define NR_TYPES	(NR_POOLS * NR_KINDS)
#define NR_SLOTS	(NR_TYPES * 32)
#define SEAL		0x5ea1ed00UL

/* As large as the hot class's, so that an object on the wrong list would be handed out. */
struct item {
	unsigned long type;	/* set by the owner, and never changed by a free */
	unsigned long seal;	/* set by the constructor, if there is one */
	u8 bytes[HOT_SIZE - 2 * sizeof(long)];
};

struct type {
	struct kpool_cache *cache;
	enum stress_pool pool;
	unsigned int kind;
};

struct slot {
	unsigned long lock;
	struct item __rcu *item;	/* @lock to change it */
	int cpu;
	u8 tag;
};

static struct type types[NR_TYPES];
static struct slot slots[NR_SLOTS];
static struct type __rcu *visitor;
static atomic_long_t stale_reads;

static struct type *type_of(const struct slot *slot)
{
	return &types[(slot - slots) % NR_TYPES];
}

/* The caller has the slot's lock, or has paused the workers. */
static struct item *item_in(const struct slot *slot)
{
	return rcu_dereference_protected(slot->item, true);
}

static void construct(void *object)
{
	struct item *item = object;

	item->type = 0;
	item->seal = SEAL ^ (unsigned long)item;
}

static bool create(struct type *type, enum stress_pool pool, unsigned int kind, size_t size)
{
	struct kpool_cache_options options = {
		.flags = kind & TYPE_SAFE ? KPOOL_TYPESAFE_BY_RCU : 0,
		.ctor = kind & CONSTRUCTED ? construct : NULL,
	};

	type->pool = pool;
	type->kind = kind;
	type->cache = kpool_cache_create(stress_pools[pool], "item", size, &options);
	return !IS_ERR(type->cache);
}

static struct item *take(struct stress_actor *actor, struct type *type, gfp_t gfp)
{
	struct stress_call *call = stress_call_to(type->pool);
	struct item *item;

	if (type->kind)
		gfp &= ~__GFP_ZERO;
	/* Constant flags are served inline where the kernel allows. */
	if (gfp == (GFP_ATOMIC | __GFP_NOWARN))
		item = kpool_cache_alloc(type->cache, GFP_ATOMIC | __GFP_NOWARN);
	else
		item = (kpool_cache_alloc)(type->cache, gfp);
	stress_call_end(call);
	actor->operations++;
	if (!stress_granted(item, type->pool, sizeof(*item), gfp))
		return NULL;

	if (type->kind & CONSTRUCTED) {
		expect(item->seal == (SEAL ^ (unsigned long)item));
		expect(!item->type || item->type == (unsigned long)type);
	} else if (!type->kind && want_init_on_alloc(gfp)) {
		expect(!memchr_inv(item, 0, sizeof(*item)));
	}
	WRITE_ONCE(item->type, (unsigned long)type);
	return item;
}

static void give(struct stress_actor *actor, struct type *type, void *item)
{
	u32 draw = stress_below(actor, 4);

	if (draw < 2)
		kpool_cache_free(type->cache, item);
	else if (draw == 2)
		kpool_free(item);
	else
		kpool_free_bulk(1, &item);
	actor->operations++;
}

static void verify(const struct slot *slot)
{
	const struct item *item = item_in(slot);

	expect(item->type == (unsigned long)type_of(slot));
	expect(!memchr_inv(item->bytes, slot->tag, sizeof(item->bytes)));
}

static void fill_slot(struct stress_actor *actor, struct slot *slot)
{
	struct type *type = type_of(slot);
	gfp_t gfp = stress_pick_gfp(actor, type->pool);
	struct item *item;

	/* An object with a block of its own is kept for readers in a different way. */
	if (type->pool != PLAIN && !stress_below(actor, 4))
		gfp |= __GFP_ACCOUNT;
	item = take(actor, type, gfp);
	if (!item)
		return;
	slot->cpu = raw_smp_processor_id();
	slot->tag = 1 + stress_below(actor, 255);
	memset(item->bytes, slot->tag, sizeof(item->bytes));
	rcu_assign_pointer(slot->item, item);
}

static void empty_slot(struct stress_actor *actor, struct slot *slot)
{
	struct item *item = item_in(slot);

	verify(slot);
	actor->crossed += slot->cpu != raw_smp_processor_id();
	RCU_INIT_POINTER(slot->item, NULL);
	give(actor, type_of(slot), item);
}

/* Have the pool's other type-safe cache ask the kernel for memory that @type may have let go. */
static void stir(struct stress_actor *actor, struct type *type)
{
	struct type *rival = &types[(type - types) ^ CONSTRUCTED];
	gfp_t gfp = GFP_NOWAIT | __GFP_NOWARN;

	if (type->pool == PLAIN)
		stress_drain_step(actor);
	else
		gfp |= __GFP_ACCOUNT;
	give(actor, rival, take(actor, rival, gfp));
}

/*
 * Look at an object with no lock. A reader that only waited for others to free
 * it would seldom see that happen, so it often does so itself, and then stirs
 * the pool to have the memory reused.
 */
static void read_slot(struct stress_actor *actor, struct slot *slot)
{
	struct type *type = type_of(slot);
	struct item *item;
	unsigned int i;

	rcu_read_lock();
	item = rcu_dereference(slot->item);
	if (item && stress_below(actor, 2) && stress_trylock(&slot->lock)) {
		if (item_in(slot))
			empty_slot(actor, slot);
		stress_unlock(&slot->lock);
		if (!stress_below(actor, 4))
			stir(actor, type);
	}
	for (i = 0; item && i < 4; i++) {
		stress_hot_step(actor);
		expect(READ_ONCE(item->type) == (unsigned long)type);
	}
	if (item && item != rcu_access_pointer(slot->item))
		atomic_long_inc(&stale_reads);
	rcu_read_unlock();
}

static void use_visitor(struct stress_actor *actor)
{
	struct item *items[4];
	struct type *type;
	unsigned int i;

	rcu_read_lock();
	type = rcu_dereference(visitor);
	for (i = 0; type && i < ARRAY_SIZE(items); i++)
		items[i] = take(actor, type, GFP_ATOMIC | __GFP_NOWARN);
	for (i = 0; type && i < ARRAY_SIZE(items); i++)
		give(actor, type, items[i]);
	rcu_read_unlock();
}

void stress_typed_step(struct stress_actor *actor)
{
	struct slot *slot = &slots[stress_below(actor, NR_SLOTS)];
	u32 draw = stress_below(actor, 8);

	if (!draw) {
		use_visitor(actor);
	} else if (draw < 4 && (type_of(slot)->kind & TYPE_SAFE)) {
		read_slot(actor, slot);
	} else if (stress_trylock(&slot->lock)) {
		if (item_in(slot))
			empty_slot(actor, slot);
		else
			fill_slot(actor, slot);
		stress_unlock(&slot->lock);
	}
}

/* One more cache's whole life in a busy pool, of a kind that @variant chooses. One at a time. */
void stress_typed_visit(unsigned long variant)
{
	struct type type;

	if (!expect(create(&type, variant % NR_POOLS, variant % NR_KINDS,
			   sizeof(struct item) << variant % 7)))
		return;
	rcu_assign_pointer(visitor, &type);
	stress_wait(1);
	RCU_INIT_POINTER(visitor, NULL);
	synchronize_rcu();
	kpool_cache_destroy(type.cache);
}

/* How often a reader has looked at an object that was freed under it. */
unsigned long stress_stale_reads(void)
{
	return atomic_long_read(&stale_reads);
}

/* The caches go with their pools. */
int stress_typed_init(void)
{
	unsigned int i;

	for (i = 0; i < NR_TYPES; i++) {
		unsigned int pool = i / NR_KINDS, kind = i % NR_KINDS;
		/* With one object to a block, any free may send a block back under a reader. */
		bool alone = pool == PLAIN && (kind & TYPE_SAFE);

		if (!create(&types[i], pool, kind, alone ? PAGE_SIZE - 64 : sizeof(struct item)))
			return PTR_ERR(types[i].cache);
	}
	return 0;
}

void stress_typed_audit(struct stress_books *books)
{
	struct slot *slot;

	for (slot = slots; slot < slots + NR_SLOTS; slot++) {
		if (item_in(slot)) {
			verify(slot);
			books->objects[type_of(slot)->pool]++;
		}
	}
}

void stress_typed_free(void)
{
	struct slot *slot;

	for (slot = slots; slot < slots + NR_SLOTS; slot++)
		kpool_cache_free(type_of(slot)->cache, item_in(slot));
}
