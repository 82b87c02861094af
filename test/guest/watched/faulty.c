// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plain module that makes one mistake with one kind of memory, at each write of
 * "KIND MISTAKE" to its parameter "work". The tests find lines by their comments.
 *
 * checkpatch-ignore: DEPRECATED_API, as Linux 5.10 has no kmap_local_page().
 */
#include <linux/highmem.h>
#include <linux/kmemleak.h>
#include <linux/kthread.h>
#include <linux/mempool.h>
#include <linux/module.h>
#include <linux/percpu_counter.h>
#include <linux/platform_device.h>
#include <linux/proc_fs.h>
#include <linux/skbuff.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#define SIZE	64

static struct kmem_cache *cache, *typesafe;
static mempool_t *pool, embedded;
static bool cache_is_in_use;

static struct kmem_cache *new_cache(slab_flags_t flags)
{
	char name[32];

	/* One that has leaked keeps its name. */
	snprintf(name, sizeof(name), "faulty_%llu", ktime_get_ns());
	return kmem_cache_create(name, SIZE, 0, flags, NULL);
}

static int idle(void *unused)
{
	return 0;
}

#define IS(name)	(!strcmp(kind, name))

static noinline void *get(const char *kind)
{
	if (IS("kmalloc") || IS("by_rcu") || IS("to_device"))
		return kmalloc(SIZE, GFP_KERNEL);
	if (IS("string"))
		return kasprintf(GFP_KERNEL, "%c%*s", 0, SIZE - 2, "");
	if (IS("kvmalloc") || IS("asking"))
		return kvmalloc(SZ_16K, GFP_KERNEL);
	if (IS("huge"))
		return kvmalloc(SZ_8M, GFP_KERNEL);
	if (IS("vmalloc"))
		return vmalloc(PAGE_SIZE + SIZE);
	if (IS("object") || IS("typesafe"))
		return kmem_cache_alloc(IS("object") ? cache : typesafe, GFP_KERNEL);
	if (IS("pages") || IS("put_page"))
		return (void *)__get_free_pages(GFP_KERNEL | __GFP_COMP, 1);
	if (IS("exact"))
		return alloc_pages_exact(3 * PAGE_SIZE, GFP_KERNEL);
	if (IS("percpu"))
		return (void *)(unsigned long __force)__alloc_percpu(SIZE, 8);
	if (IS("cache"))
		return new_cache(0);
	if (IS("mempool"))
		return mempool_create_kmalloc_pool(2, SIZE);
	if (IS("embedded"))
		return mempool_init_kmalloc_pool(&embedded, 2, SIZE) ? NULL : &embedded;
	if (IS("element") || IS("waiting"))
		return mempool_alloc(pool, IS("element") ? GFP_NOWAIT : GFP_KERNEL);
	if (IS("workqueue"))
		return alloc_workqueue("faulty_%d", WQ_UNBOUND, 0, SIZE);
	if (IS_ENABLED(CONFIG_NET) && IS("skb"))
		return alloc_skb(SIZE, GFP_KERNEL);
	if (IS("proc"))
		return proc_mkdir("faulty", NULL);
	if (IS("thread"))
		return kthread_create(idle, NULL, "faulty_%d", SIZE);
	return ERR_PTR(-EINVAL);
}

static void give_to_device(void *p)
{
	struct platform_device *device = platform_device_alloc("faulty", 0);

	if (device)
		device->dev.platform_data = p;
	platform_device_put(device);
}

static noinline void put(const char *kind, void *p)
{
	struct { struct rcu_head rcu; } *object = p;

	if (IS("kmalloc") || IS("string"))
		kfree(p);
	else if (IS("by_rcu"))
		kfree_rcu(object, rcu);
	else if (IS("to_device"))
		give_to_device(p);
	else if (IS("kvmalloc") || IS("huge"))
		kvfree(p);
	else if (IS("vmalloc") || (IS("asking") && is_vmalloc_addr(p)))
		vfree(p);
	else if (IS("asking"))
		kfree(p);
	else if (IS("object") || IS("typesafe"))
		kmem_cache_free(IS("object") ? cache : typesafe, p);
	else if (IS("pages"))
		free_pages((unsigned long)p, 1);
	else if (IS("put_page"))
		put_page(virt_to_page(p));
	else if (IS("exact"))
		free_pages_exact(p, 3 * PAGE_SIZE);
	else if (IS("percpu"))
		free_percpu((void __percpu __force *)(unsigned long)p);
	else if (IS("cache"))
		kmem_cache_destroy(p);
	else if (IS("mempool"))
		mempool_destroy(p);
	else if (IS("embedded"))
		mempool_exit(p);
	else if (IS("element") || IS("waiting"))
		mempool_free(p, pool);
	else if (IS("workqueue"))
		destroy_workqueue(p);
	else if (IS_ENABLED(CONFIG_NET) && IS("skb"))
		kfree_skb(p);
	else if (IS("proc"))
		proc_remove(p);
	else
		kthread_stop(p);
}

/* KASAN would report this first. */
static noinline __no_sanitize_address void poke(const char *kind, void *p, size_t offset)
{
	char *bytes = IS("percpu") ? raw_cpu_ptr((char __percpu __force *)(unsigned long)p) : p;

	bytes[offset] = 1;
}

static void block_under_a_lock(const char *kind)
{
	static DEFINE_SPINLOCK(lock);
	void *p;

	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT))
		local_irq_disable();
	spin_lock(&lock);
	p = get(kind); /* atomic */
	spin_unlock(&lock);
	local_irq_enable();
	put(kind, p);
}

/* Each of these is right, and returns -EBADMSG if being watched has changed what it sees. */
static int keep_a_page(void)
{
	char *p = vzalloc(PAGE_SIZE);
	struct page *page;
	bool kept;

	if (!p)
		return -ENOMEM;
	page = vmalloc_to_page(p);
	get_page(page);
	vfree(p);
	p = kmap(page);
	kept = !*p;
	*p = 1;
	kunmap(page);
	put_page(page);
	return kept ? 0 : -EBADMSG;
}

static int keep_the_first_page(void)
{
	struct page *page = alloc_pages(GFP_KERNEL, 2);

	if (!page)
		return -ENOMEM;
	get_page(page);
	__free_pages(page, 2);
	__free_page(page);
	return 0;
}

/* All of these together would not fit in ZONE_DMA. */
static int cycle_dma(void)
{
	unsigned int i;

	for (i = 0; i < 300; i++) {
		struct page *page = alloc_pages(GFP_NOWAIT | __GFP_NOWARN | GFP_DMA, 4);

		if (!page)
			return -EBADMSG;
		__free_pages(page, 4);
	}
	return 0;
}

/* In quarantine, these objects would not fit in a cgroup of 8 MiB. */
static int cycle_billed(void)
{
	struct kmem_cache *billed = kmem_cache_create("faulty", SZ_16K, 0, SLAB_ACCOUNT, NULL);
	gfp_t gfp = GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY;
	bool refused = !billed;
	unsigned int i;

	for (i = 0; i < 1000 && !refused; i++) {
		void *p = kmalloc(SZ_16K, gfp | __GFP_ACCOUNT), *q = kmem_cache_alloc(billed, gfp);

		refused = !p || !q;
		kfree(p);
		if (q)
			kmem_cache_free(billed, q);
	}
	kmem_cache_destroy(billed);
	return refused ? -EBADMSG : 0;
}

/* Freed vmalloc objects must not pile up while this task keeps kpool's worker off the CPU. */
static int cycle_huge(gfp_t gfp)
{
	struct sysinfo before, now;
	unsigned int i;

	sched_set_fifo_low(current);
	si_meminfo(&before);
	for (i = 0; i < 12; i++) {
		vfree(__vmalloc(SZ_8M, gfp));
		si_meminfo(&now);
		if (now.freeram + 48 * SZ_1M / PAGE_SIZE < before.freeram)
			return -EBADMSG;
	}
	return 0;
}

static int destroy_a_failed_counter(void)
{
	struct percpu_counter counter;

	memset(&counter, 0x5a, sizeof(counter));
	if (!percpu_counter_init(&counter, 0, GFP_KERNEL) && IS_ENABLED(CONFIG_SMP))
		pr_err("faulty: the counter was not failed\n");
	percpu_counter_destroy(&counter);
	return 0;
}

static int odd_but_right(const char *kind)
{
	if (IS("page"))
		return keep_a_page();
	if (IS("first"))
		return keep_the_first_page();
	if (IS("billed"))
		return cycle_billed();
	if (IS("huge"))
		return cycle_huge(GFP_KERNEL) ?: cycle_huge(GFP_NOWAIT);
	return IS("dma") ? cycle_dma() : destroy_a_failed_counter();
}

#define DOES(name)	(!strcmp(mistake, name))

static int work(const char *text, const struct kernel_param *param)
{
	char kind[16], mistake[16];
	size_t size = SIZE;
	void *p;

	if (sscanf(text, "%15s %15s", kind, mistake) != 2)
		return -EINVAL;
	if (DOES("oddly"))
		return odd_but_right(kind);
	p = get(kind); /* allocation */
	if (IS_ERR_OR_NULL(p))
		return p ? PTR_ERR(p) : -ENOMEM;
	if (IS("vmalloc") || IS("kvmalloc"))
		size = IS("vmalloc") ? PAGE_SIZE + SIZE : SZ_16K;

	if (DOES("overrun") || DOES("keep_overrun"))
		poke(kind, p, size);
	if (DOES("leak") || DOES("keep_overrun")) {
		cache_is_in_use |= IS("object");
		if (IS("kmalloc"))
			kmemleak_ignore(p);
		return 0;
	}
	if (DOES("atomic"))
		block_under_a_lock(kind);
	if (DOES("ksize"))
		memset(p, 0, ksize(p));
	if (DOES("middle"))
		put(kind, p + size - 8); /* interior-free */

	if (DOES("kfree") || DOES("and_kfree"))
		put("kmalloc", p); /* wrong-free */
	else if (DOES("vfree"))
		put("vmalloc", p);
	else if (DOES("cache"))
		put("typesafe", p);
	else if (DOES("order"))
		free_pages((unsigned long)p, 0);
	else
		put(kind, p);

	if (DOES("twice") || DOES("and_kfree"))
		put(kind, p); /* double-free */
	if (DOES("then_kfree"))
		put("kmalloc", p);
	if (DOES("realloc") && krealloc(p, SZ_1K, GFP_KERNEL))
		return -EBADMSG;
	if (DOES("write"))
		poke(kind, p, 20);
	return 0;
}
module_param_call(work, work, NULL, NULL, 0200);

static void faulty_exit(void)
{
	mempool_destroy(pool);
	kmem_cache_destroy(typesafe);
	if (!cache_is_in_use)
		kmem_cache_destroy(cache);
}
module_exit(faulty_exit);

static int __init faulty_init(void)
{
	cache = new_cache(0);
	typesafe = new_cache(SLAB_TYPESAFE_BY_RCU);
	pool = mempool_create_kmalloc_pool(2, SIZE);
	if (cache && typesafe && pool)
		return 0;
	faulty_exit();
	return -ENOMEM;
}
module_init(faulty_init);

MODULE_DESCRIPTION("A plain module that makes mistakes to order");
MODULE_LICENSE("GPL");
