// SPDX-License-Identifier: GPL-2.0-only
/* What a caller can observe of each call in kmalloc's family, in any allocator. */
#include "family.h"

#define TEXT_LENGTH	(5 * PAGE_SIZE)
#define DIRT		0xd3

static const struct {
	size_t size;
	gfp_t gfp;
	bool cached;	/* caches of this size are tried too */
} requests[] = {
	{ 1 }, { 7 }, { 44, 0, true }, { 192, 0, true }, { 1001 }, { SZ_4K }, { 5000, 0, true },
	{ 4 * PAGE_SIZE }, { 5 * PAGE_SIZE - 24 },
	{ 192, __GFP_ACCOUNT, true }, { 2 * PAGE_SIZE, __GFP_ACCOUNT },
};

/* One request. KUnit may sleep to report a failure, so the first is kept here until it can. */
struct trial {
	const struct allocator *ops;
	struct kpool *pool;
	void *cache, *ctor_cache;	/* of @size, or NULL */
	size_t size;
	gfp_t gfp;
	const char *text;		/* TEXT_LENGTH random letters */
	const char *failed;
	int line;
};

static bool note(struct trial *t, bool ok, const char *condition, int line)
{
	if (!ok && !t->failed) {
		t->failed = condition;
		t->line = line;
	}
	return ok;
}

#define CHECK(t, condition) note(t, condition, #condition, __LINE__)

/* Whether @p is an object. If so, it now holds @size bytes of the text. */
static bool written(struct trial *t, void *p, size_t size)
{
	if (ZERO_OR_NULL_PTR(p) || !IS_ALIGNED((unsigned long)p, 8))
		return false;
	memcpy(p, t->text, size);
	return true;
}

static bool holds_text(struct trial *t, const void *p, size_t size)
{
	return !ZERO_OR_NULL_PTR(p) && !memcmp(p, t->text, size);
}

static bool is_clear(const void *p, size_t size)
{
	return !ZERO_OR_NULL_PTR(p) && all_bytes(p, 0, size);
}

/* A new object full of DIRT. Once freed, it is what the next call is likely to get. */
static void *dirty(struct trial *t)
{
	void *p = t->ops->alloc(t->pool, t->size, t->gfp);

	return CHECK(t, p) ? memset(p, DIRT, t->size) : NULL;
}

static void try_alloc(struct trial *t)
{
	void *p = t->ops->alloc(t->pool, t->size, t->gfp), *other;

	CHECK(t, written(t, p, t->size));
	other = dirty(t);
	CHECK(t, holds_text(t, p, t->size));
	t->ops->free_sized(t->pool, other, t->size);
	t->ops->free(p);

	p = t->ops->zalloc(t->pool, t->size, t->gfp);
	CHECK(t, is_clear(p, t->size));
	t->ops->free_any(p);
	t->ops->free_any(kmalloc(t->size, t->gfp));
}

static void try_arrays(struct trial *t)
{
	size_t each = t->size % 8 ? 1 : 8, n = t->size / each;
	gfp_t quiet = t->gfp | __GFP_NOWARN;
	void *p = t->ops->alloc_array(t->pool, n, each, t->gfp);

	CHECK(t, written(t, p, t->size));
	t->ops->free(p);
	p = t->ops->calloc(t->pool, n, each, t->gfp);
	CHECK(t, is_clear(p, t->size));
	t->ops->free(p);

	/* These products wrap round to twice the size of the request. */
	CHECK(t, !t->ops->alloc_array(t->pool, SIZE_MAX / 2 + 1 + t->size, 2, quiet));
	CHECK(t, !t->ops->calloc(t->pool, 2, SIZE_MAX / 2 + 1 + t->size, quiet));
}

static void try_nodes(struct trial *t)
{
	void *p = t->ops->alloc_node(t->pool, t->size, t->gfp | __GFP_THISNODE, numa_mem_id());

	CHECK(t, written(t, p, t->size) && is_local(p));
	t->ops->free(p);
	p = t->ops->alloc_node(t->pool, t->size, t->gfp | __GFP_ZERO, NUMA_NO_NODE);
	CHECK(t, is_clear(p, t->size));
	t->ops->free(p);
}

/* Resize *@p, which stays as it is on failure. */
static bool resize(struct trial *t, void **p, size_t size, gfp_t gfp)
{
	void *moved = t->ops->realloc(t->pool, *p, size, t->gfp | gfp);

	if (moved)
		*p = moved;
	return moved;
}

static void try_realloc(struct trial *t)
{
	size_t part = DIV_ROUND_UP(t->size, 3);
	void *p = NULL;

	CHECK(t, resize(t, &p, part, 0) && written(t, p, part));
	CHECK(t, resize(t, &p, t->size, 0) && holds_text(t, p, part) && written(t, p, t->size));
	CHECK(t, !resize(t, &p, SIZE_MAX / 2, __GFP_NOWARN) && holds_text(t, p, t->size));
	CHECK(t, resize(t, &p, part, 0) && holds_text(t, p, part));
	CHECK(t, resize(t, &p, 0, 0) && p == ZERO_SIZE_PTR);

	t->ops->free(dirty(t));
	CHECK(t, resize(t, &p, part, __GFP_ZERO) && is_clear(p, part) && written(t, p, part));
	CHECK(t, resize(t, &p, t->size, __GFP_ZERO) && holds_text(t, p, part) &&
	      is_clear(p + part, t->size - part));
	t->ops->free_sized(t->pool, p, t->size);
}

static void try_bulk(struct trial *t)
{
	void *objects[3];
	unsigned int i;

	t->ops->free(dirty(t));
	if (!CHECK(t, t->ops->alloc_bulk(t->pool, t->size, t->gfp | __GFP_ZERO, 3, objects)))
		return;
	/* One that overlaps an earlier one is no longer clear. */
	for (i = 0; i < 3; i++)
		CHECK(t, is_clear(objects[i], t->size) && written(t, objects[i], t->size));
	t->ops->free_bulk(3, objects);
}

static void try_copies(struct trial *t)
{
	size_t length = t->size - 1;
	const char *tail = t->text + TEXT_LENGTH - length;
	char *p = t->ops->memdup(t->pool, t->text, t->size, t->gfp);

	CHECK(t, holds_text(t, p, t->size));
	t->ops->free(p);
	p = t->ops->strndup(t->pool, t->text, length, t->gfp);
	CHECK(t, holds_text(t, p, length) && !p[length]);
	t->ops->free(p);
	p = t->ops->strndup(t->pool, tail, SIZE_MAX, t->gfp);
	CHECK(t, p && !memcmp(p, tail, t->size));
	t->ops->free(p);
	p = t->ops->strdup(t->pool, tail, t->gfp);
	CHECK(t, p && !memcmp(p, tail, t->size));
	t->ops->free(p);
	p = t->ops->asprintf(t->pool, t->gfp, "%03d%s", 7, tail);
	CHECK(t, p && !memcmp(p, "007", 3) && !memcmp(p + 3, tail, t->size));
	t->ops->free(p);
}

static void try_roundup(struct trial *t)
{
	size_t size = t->ops->size_roundup(t->pool, t->size);
	void *p = t->ops->zalloc(t->pool, size, t->gfp);

	CHECK(t, size >= t->size && t->ops->size_roundup(t->pool, size) == size);
	CHECK(t, is_clear(p, size));
	t->ops->free_sized(t->pool, p, size);
}

static void try_free_sensitive(struct trial *t)
{
	void *p = dirty(t);
	unsigned int left = 0;
	size_t i;

	t->ops->free_sensitive(p);
	if (!p || t->size < 32 || debug_pagealloc_enabled())
		return;
	/* What the allocator writes to a free object may match in a byte or two. */
	for (i = 0; i < 16; i++)
		left += (peek(p + i) == DIRT) + (peek(p + t->size - 1 - i) == DIRT);
	CHECK(t, left < 8);
}

static void try_free_rcu(struct trial *t)
{
	struct rcu_object *object;

	if (t->size < sizeof(*object))
		return;
	object = dirty(t);
	rcu_read_lock();
	t->ops->free_rcu(object);
	t->ops->free(t->ops->zalloc(t->pool, t->size, GFP_ATOMIC | (t->gfp & __GFP_ACCOUNT)));
	CHECK(t, object && all_bytes(&object->key, DIRT, sizeof(object->key)) &&
	      all_bytes(object + 1, DIRT, t->size - sizeof(*object)));
	rcu_read_unlock();
}

static void try_caches(struct trial *t)
{
	unsigned int round;
	void *p;

	/* The second round is likely to get what the first has freed. */
	for (round = 0; t->cache && round < 2; round++) {
		p = (round ? t->ops->cache_zalloc : t->ops->cache_alloc)(t->cache, t->gfp);
		CHECK(t, !round || is_clear(p, t->size));
		if (CHECK(t, written(t, p, t->size)))
			t->ops->cache_free(t->cache, p);
	}
	for (round = 0; t->ctor_cache && round < 2; round++) {
		p = t->ops->cache_alloc(t->ctor_cache, t->gfp);
		if (CHECK(t, p && filled(p, MARK_SIZE, MARK_SEED)))
			t->ops->cache_free(t->ctor_cache, p);
	}
}

static void try_nothing(struct trial *t)
{
	void *const nothing[] = { NULL, ZERO_SIZE_PTR };
	unsigned int i;

	CHECK(t, t->ops->alloc(t->pool, 0, t->gfp) == ZERO_SIZE_PTR);
	CHECK(t, t->ops->zalloc(t->pool, 0, t->gfp) == ZERO_SIZE_PTR);
	CHECK(t, t->ops->calloc(t->pool, 0, SIZE_MAX, t->gfp) == ZERO_SIZE_PTR);
	CHECK(t, t->ops->alloc_array(t->pool, SIZE_MAX, 0, t->gfp) == ZERO_SIZE_PTR);
	CHECK(t, t->ops->alloc_node(t->pool, 0, t->gfp, numa_mem_id()) == ZERO_SIZE_PTR);
	CHECK(t, t->ops->memdup(t->pool, t->text, 0, t->gfp) == ZERO_SIZE_PTR);
	CHECK(t, !t->ops->strdup(t->pool, NULL, t->gfp));
	CHECK(t, !t->ops->strndup(t->pool, NULL, 8, t->gfp));
	CHECK(t, t->ops->size_roundup(t->pool, 0) == 0);
	CHECK(t, t->ops->size_roundup(t->pool, SIZE_MAX) == SIZE_MAX);
	for (i = 0; i < ARRAY_SIZE(nothing); i++) {
		CHECK(t, t->ops->realloc(t->pool, nothing[i], 0, t->gfp) == ZERO_SIZE_PTR);
		t->ops->free(nothing[i]);
		t->ops->free_sized(t->pool, nothing[i], 0);
		t->ops->free_sensitive(nothing[i]);
		t->ops->free_any(nothing[i]);
	}
	t->ops->free_rcu(NULL);
}

static void try_each_call(void *trial)
{
	try_alloc(trial);
	try_arrays(trial);
	try_nodes(trial);
	try_realloc(trial);
	try_bulk(trial);
	try_copies(trial);
	try_roundup(trial);
	try_free_sensitive(trial);
	try_free_rcu(trial);
	try_caches(trial);
	try_nothing(trial);
}

void try_family(struct kunit *test, struct heap *heap, enum context context)
{
	char *text = scratch(test, TEXT_LENGTH + 1);
	struct rnd_state random;
	size_t i;

	prandom_seed_state(&random, 1);
	for (i = 0; i < TEXT_LENGTH; i++)
		text[i] = 'a' + below(&random, 26);

	for (i = 0; i < ARRAY_SIZE(requests); i++) {
		struct trial t = {
			.ops = heap->ops,
			.pool = heap->pool,
			.size = requests[i].size,
			.gfp = requests[i].gfp | (context == IN_TASK ? GFP_KERNEL : GFP_ATOMIC),
			.text = text,
		};

		if (requests[i].cached)
			t.cache = heap_cache(test, heap, t.size, PLAIN_CACHE);
		if (requests[i].cached && t.size >= MARK_SIZE)
			t.ctor_cache = heap_cache(test, heap, t.size, CTOR_CACHE);
		run_in(context, try_each_call, &t);
		KUNIT_EXPECT_FALSE_MSG(test, t.failed, "%s, %zu bytes, %pGg: line %d: %s",
				       t.ops->name, t.size, &t.gfp, t.line, t.failed);
	}
}
