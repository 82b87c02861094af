// SPDX-License-Identifier: GPL-2.0-only
/* What it costs to create and to destroy pools and typed caches. */
#include "scale.h"

#define OBJECT_SIZE	200
#define OBJECTS		100	/* that a cache has held before it is destroyed */
#define SAMPLES		10	/* calls in a mean, so that one new page does not decide it */

enum { POOLS, CACHES };

/* A cache of @parent, or a pool if that is NULL. */
static void *create_namesake(struct kpool *parent)
{
	if (parent)
		return kpool_cache_create(parent, "namesake", OBJECT_SIZE, NULL);
	return kpool_create("namesake", NULL);
}

static void destroy_namesake(struct kpool *parent, void *namesake)
{
	if (parent)
		kpool_cache_destroy(namesake);
	else
		kpool_destroy(namesake);
}

/* Create @count pools or caches of one name, and destroy them, oldest first. */
static int measure_names(unsigned int variant, unsigned long count)
{
	struct kpool *parent = variant == CACHES ? kpool_create("parent", NULL) : NULL;
	void **made = kvcalloc(count, sizeof(*made), GFP_KERNEL);
	struct meter creates = {}, last = {}, first = {}, destroys = {};
	unsigned long i, n = 0, deadline = deadline_in(2);
	int err = made ? PTR_ERR_OR_ZERO(parent) : -ENOMEM;

	if (err || count % SAMPLES) {
		err = err ?: -EINVAL;
		goto out;
	}
	while (!err && n < count && time_is_after_jiffies(deadline)) {
		last = (struct meter){};
		meter_start(&last);
		for (i = 0; i < SAMPLES; i++, n++) {
			made[n] = create_namesake(parent);
			err = err ?: PTR_ERR_OR_ZERO(made[n]);
		}
		meter_stop(&last);
		creates.all += last.all;
	}

	meter_start(&destroys);
	meter_start(&first);
	for (i = 0; i < n; i++) {
		destroy_namesake(parent, made[i]);
		if (i == SAMPLES - 1)
			meter_stop(&first);
	}
	settle();
	meter_stop(&destroys);

	report("reached %lu create %llu last_create %llu destroy %llu first_destroy %llu", n,
	       mean(creates.all, n), mean(last.all, SAMPLES), mean(destroys.all, n),
	       mean(first.own, SAMPLES));
	if (!err && n < count)
		err = -ETIME;
out:
	kvfree(made);
	kpool_destroy(parent);
	return err;
}

const struct subject names_subject = { "names", measure_names, { "pools", "caches" } };

enum { KPOOL_CACHE, KMEM_CACHE };

static int use_and_destroy_kpool_cache(struct kpool *pool, struct meter *meter)
{
	struct kpool_cache *cache = kpool_cache_create(pool, "brief", OBJECT_SIZE, NULL);
	void *objects[OBJECTS];
	unsigned int i;

	if (IS_ERR(cache))
		return PTR_ERR(cache);
	for (i = 0; i < OBJECTS; i++)
		objects[i] = kpool_cache_alloc(cache, GFP_KERNEL);
	for (i = 0; i < OBJECTS; i++)
		kpool_cache_free(cache, objects[i]);
	meter_start(meter);
	kpool_cache_destroy(cache);
	meter_stop(meter);
	return stats_of(pool).failures ? -ENOMEM : 0;
}

/* The kernel merges no cache that has a constructor, so the destroy is a real one. */
static void construct(void *object)
{
}

static int use_and_destroy_kmem_cache(struct meter *meter)
{
	struct kmem_cache *cache = kmem_cache_create("kpool_scale", OBJECT_SIZE, 0, 0, construct);
	void *objects[OBJECTS];
	unsigned int i, n;

	if (!cache)
		return -ENOMEM;
	for (n = 0; n < OBJECTS && (objects[n] = kmem_cache_alloc(cache, GFP_KERNEL)); n++)
		;
	for (i = 0; i < n; i++)
		kmem_cache_free(cache, objects[i]);
	meter_start(meter);
	kmem_cache_destroy(cache);
	meter_stop(meter);
	return n == OBJECTS ? 0 : -ENOMEM;
}

/* Create, use and destroy a cache @count times, and time a grace period to compare with. */
static int measure_destroy(unsigned int variant, unsigned long count)
{
	struct kpool *pool = kpool_create("parent", NULL);
	struct meter destroys = {}, grace = {};
	int err = PTR_ERR_OR_ZERO(pool);
	unsigned long i;

	for (i = 0; !err && i < count; i++)
		err = variant == KMEM_CACHE ? use_and_destroy_kmem_cache(&destroys) :
					      use_and_destroy_kpool_cache(pool, &destroys);
	kpool_destroy(pool);
	if (err)
		return err;

	settle();
	meter_start(&grace);
	for (i = 0; i < SAMPLES; i++)
		synchronize_rcu();
	meter_stop(&grace);
	report("destroy %llu destroy_us %llu grace_us %llu", mean(destroys.all, count),
	       mean(destroys.elapsed, count * NSEC_PER_USEC),
	       mean(grace.elapsed, SAMPLES * NSEC_PER_USEC));
	return 0;
}

const struct subject destroy_subject = {
	"destroy", measure_destroy, { "kpool_cache", "kmem_cache" }
};
