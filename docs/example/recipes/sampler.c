// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records allocated in a kprobe, where kmalloc is forbidden. Load it with
 * symbol=FUNCTION, and each write to /sys/module/sampler/parameters/flush logs
 * who has called that function since the last.
 */
#include <kpool.h>
#include <linux/kprobes.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sizes.h>

struct sample {
	struct llist_node node;
	pid_t pid;
	int cpu;
};

static LLIST_HEAD(samples);
static struct kpool_cache *cache;
static struct kpool *pool;

static char *symbol = "ksys_sync";
module_param(symbol, charp, 0444);
MODULE_PARM_DESC(symbol, "The function whose calls are sampled");

static int take_sample(struct kprobe *probe, struct pt_regs *regs)
{
	struct sample *sample = kpool_cache_alloc_nolock(cache);

	if (!sample)
		return 0;	/* the pool's "failures" counts it */
	sample->pid = current->pid;
	sample->cpu = smp_processor_id();
	llist_add(&sample->node, &samples);
	return 0;
}

static struct kprobe probe = { .pre_handler = take_sample };

static void log_samples(void)
{
	struct llist_node *oldest = llist_reverse_order(llist_del_all(&samples));
	struct sample *sample, *next;

	llist_for_each_entry_safe(sample, next, oldest, node) {
		pr_info("sampler: pid %d on CPU %d\n", sample->pid, sample->cpu);
		kpool_cache_free(cache, sample);
		cond_resched();
	}
}

static int flush(const char *text, const struct kernel_param *param)
{
	log_samples();
	return 0;
}
module_param_call(flush, flush, NULL, NULL, 0200);

static int start_sampling(void)
{
	const struct kpool_cache_options options = { .nolock_stock = 64 };
	int err;

	cache = kpool_cache_create(pool, "sample", sizeof(struct sample), &options);
	if (IS_ERR(cache))
		return PTR_ERR(cache);

	probe.symbol_name = symbol;
	err = register_kprobe(&probe);
	if (err) {
		pr_err("sampler: cannot probe %s: %pe\n", symbol, ERR_PTR(err));
		kpool_cache_destroy(cache);
	}
	return err;
}

static int __init sampler_init(void)
{
	const struct kpool_options options = { .limit = SZ_256K * num_possible_cpus() };
	int err;

	pool = kpool_create("sampler", &options);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	err = start_sampling();
	if (err)
		kpool_destroy(pool);
	return err;
}
module_init(sampler_init);

static void __exit sampler_exit(void)
{
	unregister_kprobe(&probe);

	/* The parameter's file is still there, and a flush may be freeing. */
	kernel_param_lock(THIS_MODULE);
	log_samples();
	kernel_param_unlock(THIS_MODULE);
	kpool_cache_destroy(cache);
	kpool_destroy(pool);
}
module_exit(sampler_exit);

MODULE_DESCRIPTION("Records allocated in a kprobe, with no lock");
MODULE_LICENSE("GPL");
