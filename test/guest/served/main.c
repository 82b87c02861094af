// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plain module, which knows nothing of kpool, for a shell to drive through its
 * parameters. Its objects form a stack. A command fails with EBADMSG if an object
 * has the wrong contents, size or alignment.
 *
 *	alloc		CALL SIZE: push an object; see alloc.c
 *	realloc		CALL SIZE: resize the newest; see free.c
 *	free		CALL: pop the newest
 *	burst		CALL SIZE COUNT: allocate that many, and free them all
 *	fenced		free an object of KFENCE's, which must not come back at once
 *	overrun		memset or copy_to_user: have a thread pass the end of an object
 *	label		a string, which the parameter's .free frees
 *	at_exit		the CALL that frees what is left at unload
 *	fail_init	leak an object in the init function, and fail
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#ifdef CONFIG_KFENCE
#include <linux/kfence.h>
#endif

#include "compat.h"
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
	void *p = allocate(call, size);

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
	/* This size comes from the cache of 256 bytes. */
	if (size == 200 && !IS_ALIGNED((unsigned long)p, 256))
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

static void free_chain(void **chain)
{
	while (chain) {
		void **next = *chain;

		kfree(chain);
		chain = next;
	}
}

static int do_burst(const char *text, const struct kernel_param *param)
{
	void **chain = NULL, **p = NULL;
	unsigned int count;
	char call[32];
	size_t size;

	if (sscanf(text, "%31s %zu %u", call, &size, &count) != 3 || size < sizeof(p))
		return -EINVAL;
	while (count-- && !IS_ERR_OR_NULL(p = any_allocation(call, size))) {
		memset(p, FILL, size);
		*p = chain;
		chain = p;
	}
	free_chain(chain);
	return p ? PTR_ERR_OR_ZERO(p) : -ENOMEM;
}
module_param_call(burst, do_burst, NULL, NULL, 0200);

#ifdef CONFIG_KFENCE
static int do_fenced(const char *text, const struct kernel_param *param)
{
	void **chain = NULL, **p = NULL;
	int tries, err = -EAGAIN;

	for (tries = 0; tries < 1000 && !is_kfence_address(p); tries++) {
		msleep(20);
		p = kmalloc(sizeof(p), GFP_KERNEL | __GFP_NOFAIL);
		*p = chain;
		chain = p;
	}
	if (is_kfence_address(p)) {
		unsigned long freed = (unsigned long)p;

		chain = *p;
		kfree(p);
		p = kmalloc(sizeof(p), GFP_KERNEL);
		err = (unsigned long)p == freed ? -EBADMSG : 0;
		kfree(p);
	}
	free_chain(chain);
	return err;
}
module_param_call(fenced, do_fenced, NULL, NULL, 0200);
#endif

/* The kernel ends this thread with an oops. The first object is so that a list has the second. */
static int overrun(void *by_memset)
{
	size_t size = by_memset ? 56 : 96;
	char *p = kmalloc(40, GFP_KERNEL | __GFP_NOFAIL);

	OPTIMIZER_HIDE_VAR(size);
	OPTIMIZER_HIDE_VAR(p);
	kfree(p);
	p = kmalloc(40, GFP_KERNEL | __GFP_NOFAIL);
	if (by_memset)
		memset(p, 0, size);
	/* From here on, only the slab allocator knows the size. */
	OPTIMIZER_HIDE_VAR(p);
	if (by_memset || copy_to_user(NULL, p, size))
		pr_err("the thread was not stopped\n");
	kfree(p);
	return 0;
}

static int do_overrun(const char *text, const struct kernel_param *param)
{
	return PTR_ERR_OR_ZERO(kthread_run(overrun, strstr(text, "memset"), "overrun"));
}
module_param_call(overrun, do_overrun, NULL, NULL, 0200);

static char *label;

static int set_label(const char *text, const struct kernel_param *param)
{
	kfree(label);
	label = kstrdup(text, GFP_KERNEL);
	return label ? 0 : -ENOMEM;
}

static void free_label(void *unused)
{
	pr_info("the label is freed\n");
	kfree(label);
}

static const struct kernel_param_ops label_ops = { .set = set_label, .free = free_label };
module_param_cb(label, &label_ops, NULL, 0200);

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
