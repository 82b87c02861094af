// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads for KMSAN to judge. Writing a state's name to the parameter "read" brings an
 * object of "kind" and "size" to that state, and uses its first and its last byte.
 */
#include <kpool.h>
#include <linux/module.h>

enum kind { POOL, DEBUG_POOL, CACHE, CONSTRUCTED, ARENA };
static const char *const kinds[] = { "pool", "debug_pool", "cache", "constructed", "arena" };

enum state { FRESH, ZEROED, WRITTEN, FREED };
static const char *const states[] = { "fresh", "zeroed", "written", "freed" };

static char *kind = "pool";
module_param(kind, charp, 0644);

static unsigned int size = 64;
module_param(size, uint, 0644);

struct source {
	struct kpool *pool;
	struct kpool_cache *cache;	/* NULL unless objects come from it */
	bool bump;			/* they come from @arena */
	struct kpool_arena arena;
	struct kpool_arena_mark mark;
};

/* KMSAN reports a branch on a byte, and not its load. Reports name this function. */
static noinline void touch(const u8 *p)
{
	OPTIMIZER_HIDE_VAR(p);
	if (*p)
		cpu_relax();
}

static void construct(void *object)
{
	memset(object, 1, size);
}

static void *take(struct source *from, gfp_t gfp)
{
	if (from->cache)
		return kpool_cache_alloc(from->cache, gfp);
	if (!from->bump)
		return kpool_alloc(from->pool, size, gfp);
	from->mark = kpool_arena_save(&from->arena);
	return kpool_arena_alloc(&from->arena, size, gfp);
}

static void give_back(struct source *from, void *p)
{
	if (from->bump)
		kpool_arena_rewind(&from->arena, from->mark);
	else
		kpool_free(p);
}

static int read_object(struct source *from, enum state state)
{
	u8 *p = take(from, GFP_KERNEL);

	/* New pages are poisoned already, so reuse memory that has been written. */
	if (!p)
		return -ENOMEM;
	give_back(from, memset(p, 1, size));

	p = take(from, state == ZEROED ? GFP_KERNEL | __GFP_ZERO : GFP_KERNEL);
	if (!p)
		return -ENOMEM;
	if (state == WRITTEN || state == FREED)
		memset(p, 1, size);
	if (state == FREED)
		give_back(from, p);
	touch(p);
	touch(p + size - 1);
	if (state != FREED)
		give_back(from, p);
	return 0;
}

static int set_read(const char *name, const struct kernel_param *param)
{
	int which = sysfs_match_string(kinds, kind), state = sysfs_match_string(states, name);
	struct kpool_cache_options typed = { .ctor = which == CONSTRUCTED ? construct : NULL };
	struct kpool_options options = { .flags = which == DEBUG_POOL ? KPOOL_DEBUG : 0 };
	struct source from = { .bump = which == ARENA };
	int err;

	if (which < 0 || state < 0)
		return -EINVAL;
	from.pool = kpool_create("reads", &options);
	if (IS_ERR(from.pool))
		return PTR_ERR(from.pool);
	if (which == CACHE || which == CONSTRUCTED)
		from.cache = kpool_cache_create(from.pool, "typed", size, &typed);

	kpool_arena_init(&from.arena, from.pool);
	/* This keeps the arena's first block through a rewind. */
	if (from.bump && !kpool_arena_alloc(&from.arena, 8, GFP_KERNEL))
		err = -ENOMEM;
	else
		err = PTR_ERR_OR_ZERO(from.cache) ?: read_object(&from, state);
	kpool_arena_destroy(&from.arena);
	kpool_destroy(from.pool);
	return err;
}

static const struct kernel_param_ops read_ops = { .set = set_read };
module_param_cb(read, &read_ops, NULL, 0200);

MODULE_DESCRIPTION("Reads kpool's memory on request, for KMSAN to judge");
MODULE_LICENSE("GPL");
