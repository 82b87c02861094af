// SPDX-License-Identifier: GPL-2.0-only
/* Memory on its way elsewhere: to user space, to an RCU callback, to another CPU. */
#include "conditions.h"

#include <linux/mman.h>
#include <linux/uaccess.h>

#define COPY_MAX	SZ_256K
#define BATCH		10000
#define BATCH_SIZE	64

static void round_trip(void __user *user, void *p, size_t size)
{
	if (!expect(p))
		return;
	memset(p, size | 1, size);
	expect(!copy_to_user(user, p, size));
	memset(p, 0, size);
	expect(!copy_from_user(p, user, size));
	expect(!memchr_inv(p, (u8)(size | 1), size));
}

/* Several of each size, since some objects of a class lie across two pages. */
static void copy_from_pool(void __user *user, struct kpool *from)
{
	KPOOL_SCOPED_ARENA(arena, from);
	void *objects[6];
	size_t i, size;

	for (size = 1; size <= COPY_MAX; size += 1 + size / 3) {
		for (i = 0; i < ARRAY_SIZE(objects); i++) {
			objects[i] = kpool_alloc(from, size, GFP_KERNEL);
			round_trip(user, objects[i], size);
		}
		kpool_free_bulk(ARRAY_SIZE(objects), objects);
		round_trip(user, kpool_arena_alloc_bytes(&arena, size, GFP_KERNEL), size);
	}
}

int copy_with_user(unsigned long unused)
{
	unsigned long user = vm_mmap(NULL, 0, COPY_MAX, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, 0);
	struct kpool *debugged;

	if (IS_ERR_VALUE(user))
		return user;
	copy_from_pool((void __user *)user, pool);
	debugged = kpool_create("debugged", &(struct kpool_options){ .flags = KPOOL_DEBUG });
	if (expect(!IS_ERR(debugged)))
		copy_from_pool((void __user *)user, debugged);
	kpool_destroy(debugged);
	vm_munmap(user, COPY_MAX);
	return verdict();
}

struct deferred {
	struct rcu_head rcu;
	struct kpool_arena arena;
};

static void free_deferred(struct rcu_head *rcu)
{
	struct deferred *deferred = container_of(rcu, struct deferred, rcu);

	kpool_arena_destroy(&deferred->arena);
	kpool_free(deferred);
}

/* Returns with the callbacks pending. The first object is too large for a run of pages. */
int free_by_rcu(unsigned long count)
{
	struct deferred *deferred;
	unsigned long i;

	for (i = 0; i < count; i++) {
		deferred = kpool_alloc(pool, i ? sizeof(*deferred) + i * 37 % 6000 : SZ_4M + 1,
				       GFP_KERNEL);
		if (!expect(deferred))
			break;
		kpool_arena_init(&deferred->arena, pool);
		expect(kpool_arena_alloc(&deferred->arena, 1 + i * 53 % 3000, GFP_KERNEL));
		call_rcu(&deferred->rcu, free_deferred);
	}
	return verdict();
}

static long produce(void *chain)
{
	return chain_grow(chain, BATCH, BATCH_SIZE, GFP_KERNEL);
}

static long consume(void *chain)
{
	chain_free(chain);
	return 0;
}

int pass_between_cpus(unsigned long count)
{
	u64 early = 0, late = 0;
	struct link *chain = NULL;
	unsigned long done;

	for (done = 0; done < count && !verdict(); done += BATCH) {
		u64 *most = done < count / 10 ? &early : &late;

		expect(work_on_cpu(0, produce, &chain) == BATCH);
		*most = max(*most, stats_of(pool).bytes_held);
		work_on_cpu(1, consume, &chain);
	}
	pr_info("%lu objects passed: at most %llu bytes held in the first tenth, %llu after\n",
		done, early, late);
	expect(late <= early + early / 8);
	expect(late <= BATCH * BATCH_SIZE + 2 * SZ_2M);
	expect_empty(pool);
	return verdict();
}
