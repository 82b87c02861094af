// SPDX-License-Identifier: GPL-2.0-only
/* Allocate, check and free the objects of caches, in whatever context calls. */
#include "nolock.h"

#define STOCK	32
#define BUILT	0x600dc0de

struct object {
	unsigned long seal;	/* also in its last word */
	u32 built;		/* by the constructor */
	u16 cpu;		/* that allocated it, in @context */
	u16 context;
};

static const struct {
	const char *name;
	size_t size;
} kinds[] = {
	[PLAIN] = { "plain", 1000 },
	[CONSTRUCTED] = { "constructed", 200 },
	[TYPESAFE] = { "typesafe", 40 },
};

/* Which lane this CPU uses. Interrupts keep to that of the thread, so that they race with it. */
static DEFINE_PER_CPU(unsigned int, chosen);

static void construct(void *p)
{
	struct object *object = p;

	object->built = BUILT;
}

struct lane *lane_create(struct kpool *pool, enum kind kind)
{
	struct kpool_cache_options options = {
		.flags = kind == TYPESAFE ? KPOOL_TYPESAFE_BY_RCU : 0,
		.ctor = kind == CONSTRUCTED ? construct : NULL,
		.nolock_stock = STOCK,
	};
	struct lane *lane = kzalloc(sizeof(*lane), GFP_KERNEL | __GFP_NOFAIL);

	lane->kind = kind;
	lane->cache = kpool_cache_create(pool, kinds[kind].name, kinds[kind].size, &options);
	if (expect(!IS_ERR(lane->cache)))
		return lane;
	kfree(lane);
	return NULL;
}

static bool is_ordinary(enum context context)
{
	return context < IN_THREAD;
}

static unsigned long *last_word(const struct lane *lane, struct object *object)
{
	return (void *)object + kinds[lane->kind].size - sizeof(long);
}

void *object_get(struct lane *lane, enum context context)
{
	gfp_t gfp = (context == ORDINARY_THREAD ? GFP_KERNEL : GFP_ATOMIC) | __GFP_NOWARN;
	struct object *object = is_ordinary(context) ? kpool_cache_alloc(lane->cache, gfp) :
						       kpool_cache_alloc_nolock(lane->cache);

	if (!object) {
		this_cpu_inc(counts.refusals[context]);
		return NULL;
	}
	if (!owners_claim(object, kinds[lane->kind].size))
		return NULL;
	expect(lane->kind != CONSTRUCTED || object->built == BUILT);
	object->seal = ~(unsigned long)object;
	*last_word(lane, object) = object->seal;
	object->cpu = raw_smp_processor_id();
	object->context = context;
	this_cpu_inc(counts.allocs[context]);
	return object;
}

static void object_put(struct lane *lane, struct object *object, enum context context)
{
	if (!object)
		return;
	expect(object->seal == ~(unsigned long)object && *last_word(lane, object) == object->seal);
	if (is_ordinary(context) != is_ordinary(object->context))
		this_cpu_inc(counts.events[is_ordinary(context) ? TO_ORDINARY : FROM_ORDINARY]);
	if (object->cpu != raw_smp_processor_id())
		this_cpu_inc(counts.events[TO_OTHER_CPU]);
	if (READ_ONCE(lane->destroyed))
		this_cpu_inc(counts.events[AFTER_DESTROY]);
	this_cpu_inc(counts.frees[context]);

	owners_release(object, kinds[lane->kind].size);
	if (is_ordinary(context))
		kpool_cache_free(lane->cache, object);
	else
		kpool_cache_free_nolock(lane->cache, object);
}

/* Put @object, which may be NULL, in some box, and free what was there. */
void object_post(struct lane *lane, void *object, enum context context)
{
	object_put(lane, xchg(&lane->boxes[random_below(NR_BOXES)], object), context);
}

/* The debug pool is slow, so it gets one turn in eight. */
void change_lane(void)
{
	this_cpu_write(chosen, random_below(NR_KINDS) + (random_below(8) ? 0 : NR_KINDS));
}

/* Make up to @most calls of one sort, so that stocks and lists both run dry and overflow. */
static void make_calls(enum context context, unsigned int most)
{
	unsigned int i = this_cpu_read(chosen), n = 1 + random_below(most);
	unsigned int sort = random_below(4);
	struct lane *lane;

	/* Pairs with furnish(). */
	lane = smp_load_acquire(&sites[i / NR_KINDS].lanes[i % NR_KINDS]);
	if (lane && READ_ONCE(lane->closed)) {
		sort = 0;
		n = is_ordinary(context) ? 0 : n;
	}
	while (lane && n--) {
		if (sort == 0)
			object_post(lane, NULL, context);
		else if (sort == 1)
			object_put(lane, object_get(lane, context), context);
		else
			object_post(lane, object_get(lane, context), context);
	}
}

void use_lane(enum context context, unsigned int most)
{
	/* This one may sleep, and holds users_lock. */
	if (context == ORDINARY_THREAD) {
		make_calls(context, most);
		return;
	}
	rcu_read_lock();
	make_calls(context, most);
	rcu_read_unlock();
}
