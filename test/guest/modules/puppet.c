// SPDX-License-Identifier: GPL-2.0-only
/*
 * A correct consumer that a shell drives, through /sys/module/puppet/parameters.
 * Its pools form a stack, and each command acts on the newest.
 *
 *	create		NAME, with no newline
 *	few, many	COUNT SIZE: allocate, from two different functions
 *	cache		NAME COUNT SIZE: create a typed cache, and allocate from it
 *	uncache		destroy the newest cache
 *	arena		SIZE: allocate in the pool's arena
 *	empty		free everything
 *	destroy		free everything and destroy the pool
 */
#include <kpool.h>
#include <linux/module.h>

struct heap {
	struct heap *older;
	struct kpool *pool;
	struct kpool_cache *cache;	/* the newest; older ones go with the pool */
	struct kpool_arena arena;
	void **objects;		/* each begins with a pointer to the next */
};

static struct heap *top;

static int create(const char *name, const struct kernel_param *param)
{
	struct heap *heap = kzalloc(sizeof(*heap), GFP_KERNEL);
	int err;

	if (!heap)
		return -ENOMEM;
	heap->pool = kpool_create(name, NULL);
	err = PTR_ERR_OR_ZERO(heap->pool);
	if (err) {
		kfree(heap);
		return err;
	}
	kpool_arena_init(&heap->arena, heap->pool);
	heap->older = top;
	top = heap;
	return 0;
}
module_param_call(create, create, NULL, NULL, 0200);

static __always_inline int allocate(const char *text, gfp_t gfp)
{
	size_t count, size;
	void **object;

	if (!top || sscanf(text, "%zu %zu", &count, &size) != 2 || size < sizeof(*object))
		return -EINVAL;
	while (count--) {
		object = kpool_alloc(top->pool, size, gfp);
		if (!object)
			return -ENOMEM;
		*object = top->objects;
		top->objects = object;
		cond_resched();
	}
	return 0;
}

/* The flags differ so that the compiler cannot merge these two. */
static int allocate_few(const char *text, const struct kernel_param *param)
{
	return allocate(text, GFP_KERNEL);
}
module_param_call(few, allocate_few, NULL, NULL, 0200);

static int allocate_many(const char *text, const struct kernel_param *param)
{
	return allocate(text, GFP_KERNEL | __GFP_NOWARN);
}
module_param_call(many, allocate_many, NULL, NULL, 0200);

static int create_cache(const char *text, const struct kernel_param *param)
{
	char name[KPOOL_NAME_MAX + 1];
	size_t count, size;
	void **object;

	if (!top || sscanf(text, "%63s %zu %zu", name, &count, &size) != 3 ||
	    size < sizeof(*object))
		return -EINVAL;
	top->cache = kpool_cache_create(top->pool, name, size, NULL);
	if (IS_ERR(top->cache))
		return PTR_ERR(top->cache);
	while (count--) {
		object = kpool_cache_alloc(top->cache, GFP_KERNEL);
		if (!object)
			return -ENOMEM;
		*object = top->objects;
		top->objects = object;
	}
	return 0;
}
module_param_call(cache, create_cache, NULL, NULL, 0200);

static int destroy_cache(const char *text, const struct kernel_param *param)
{
	if (!top)
		return -EINVAL;
	kpool_cache_destroy(top->cache);
	top->cache = NULL;
	return 0;
}
module_param_call(uncache, destroy_cache, NULL, NULL, 0200);

static int allocate_in_arena(const char *text, const struct kernel_param *param)
{
	unsigned int size;

	if (!top || kstrtouint(text, 10, &size))
		return -EINVAL;
	return kpool_arena_alloc(&top->arena, size, GFP_KERNEL) ? 0 : -ENOMEM;
}
module_param_call(arena, allocate_in_arena, NULL, NULL, 0200);

static int empty(const char *text, const struct kernel_param *param)
{
	void **object;

	if (!top)
		return -EINVAL;
	while ((object = top->objects)) {
		top->objects = *object;
		kpool_free(object);
		cond_resched();
	}
	kpool_arena_destroy(&top->arena);
	return 0;
}
module_param_call(empty, empty, NULL, NULL, 0200);

static int destroy(const char *text, const struct kernel_param *param)
{
	struct heap *heap = top;
	int err = empty(text, param);

	if (err)
		return err;
	top = heap->older;
	kpool_destroy(heap->pool);
	kfree(heap);
	return 0;
}
module_param_call(destroy, destroy, NULL, NULL, 0200);

static void __exit puppet_exit(void)
{
	while (top)
		destroy(NULL, NULL);
}
module_exit(puppet_exit);

MODULE_DESCRIPTION("A consumer of kpool for shell scripts to drive");
MODULE_LICENSE("GPL");
