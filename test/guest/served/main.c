// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plain module, which knows nothing of kpool, for a shell to drive through its
 * parameters. Its objects form a stack. A command fails with EBADMSG if an object
 * has the wrong contents, size or alignment.
 *
 *	alloc		CALL SIZE: push an object; see alloc.c
 *	realloc		CALL SIZE: resize the newest; see free.c
 *	free		CALL: pop the newest
 *	at_exit		the CALL that frees what is left at unload
 *	fail_init	leak an object in the init function, and fail
 */
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "plain.h"

struct kmem_cache *plain_cache;

/* The module's parameter lock guards these. */
static struct object {
	char *p;
	size_t size;
} objects[64];
static unsigned int nr_objects;

static char at_exit[32] = "kvfree";
module_param_string(at_exit, at_exit, sizeof(at_exit), 0200);

static bool fail_init;
module_param(fail_init, bool, 0);

static void fill(char *p, size_t size)
{
	memset(p, FILL, size - 1);
	p[size - 1] = '\0';
}

static void *copy_of_text(const char *call, size_t size)
{
	static char text[PAGE_SIZE];
	char __user *user;
	unsigned long map;
	char *p;

	if (size > sizeof(text))
		return ERR_PTR(-EINVAL);
	map = vm_mmap(NULL, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, 0);
	if (IS_ERR_VALUE(map))
		return ERR_PTR(map);
	user = (char __user *)map;
	fill(text, size);
	p = copy_to_user(user, text, size) ? ERR_PTR(-EFAULT) : duplicate(call, text, user, size);
	vm_munmap(map, size);
	return IS_ERR_OR_NULL(p) || !memcmp(p, text, size) ? p : ERR_PTR(-EBADMSG);
}

static noinline void *any_allocation(const char *call, size_t size)
{
	void *p;

	if (!strcmp(call, "in_other_file"))
		return kmalloc(size, GFP_KERNEL);
	p = allocate(call, size);
	if (p != ERR_PTR(-EINVAL))
		return p;
	p = allocate_zeroed(call, size);
	if (p == ERR_PTR(-EINVAL))
		return copy_of_text(call, size);
	return p && memchr_inv(p, 0, size) ? ERR_PTR(-EBADMSG) : p;
}

static int keep(struct object *object, char *p, size_t size)
{
	*object = (struct object){ p, size };
	fill(p, size);
	if (is_power_of_2(size) && !IS_ALIGNED((unsigned long)p, min(size, PAGE_SIZE)))
		return -EBADMSG;
	return 0;
}

static int do_alloc(const char *text, const struct kernel_param *param)
{
	char call[32], *p;
	size_t size;

	if (sscanf(text, "%31s %zu", call, &size) != 2 || size < 2 ||
	    nr_objects == ARRAY_SIZE(objects))
		return -EINVAL;
	p = any_allocation(call, size);
	if (IS_ERR_OR_NULL(p))
		return p ? PTR_ERR(p) : -ENOMEM;
	return keep(&objects[nr_objects++], p, size);
}
module_param_call(alloc, do_alloc, NULL, NULL, 0200);

static int do_realloc(const char *text, const struct kernel_param *param)
{
	struct object *object;
	char call[32], *p;
	size_t size;

	if (sscanf(text, "%31s %zu", call, &size) != 2 || size < 2 || !nr_objects)
		return -EINVAL;
	object = &objects[nr_objects - 1];
	p = resize(call, object->p, object->size, size);
	if (IS_ERR_OR_NULL(p))
		return p ? PTR_ERR(p) : -ENOMEM;
	if (memchr_inv(p, FILL, min(size, object->size) - 1))
		return -EBADMSG;
	return keep(object, p, size);
}
module_param_call(realloc, do_realloc, NULL, NULL, 0200);

static int do_free(const char *text, const struct kernel_param *param)
{
	struct object *object;
	char call[32];

	if (sscanf(text, "%31s", call) != 1 || !nr_objects)
		return -EINVAL;
	object = &objects[--nr_objects];
	if (strnlen(object->p, object->size) != object->size - 1)
		return -EBADMSG;
	if (!strcmp(call, "kfree") && ksize(object->p) < object->size)
		return -EBADMSG;
	return release(call, object->p, object->size);
}
module_param_call(free, do_free, NULL, NULL, 0200);

static int __init plain_init(void)
{
	if (fail_init) {
		release("leak", allocate("kmalloc", 24), 24);
		return -EIO;
	}
	plain_cache = kmem_cache_create(KBUILD_MODNAME, CACHE_SIZE, 0, 0, NULL);
	return plain_cache ? 0 : -ENOMEM;
}
module_init(plain_init);

/* There is no rcu_barrier() here, so that kpool finds the frees still waiting. */
static void __exit plain_exit(void)
{
	kmem_cache_destroy(plain_cache);
	while (nr_objects)
		do_free(at_exit, NULL);
}
module_exit(plain_exit);

MODULE_DESCRIPTION("A plain module for shell scripts to drive");
MODULE_LICENSE("GPL");
