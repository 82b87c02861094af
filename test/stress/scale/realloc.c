// SPDX-License-Identifier: GPL-2.0-only
/* What it costs to resize a large object a page at a time. */
#include "scale.h"

#define ENTRY_SIZE	1024
#define TURNS		20
#define MOST_COPIES	24	/* of the whole size; a walk that has copied more is given up */

/* Each setting is a variant twice: the second time with __GFP_ZERO. */
enum { UNLIMITED, ROOMY, TIGHT, FULL, SETTINGS };

static const size_t limits[SETTINGS] = {
	[ROOMY] = SZ_64M,
	[TIGHT] = SZ_8M + SZ_512K,	/* just enough to move 4,000 KiB */
	[FULL] = SZ_16M,
};

struct buffer {
	struct lru lru;
	bool full;	/* entries take all the room that the object leaves */
	gfp_t gfp;
	void *object;
	size_t size;
};

struct tally {
	struct meter meter;
	unsigned long steps, moves;
	u64 copied;
};

static int buffer_create(struct buffer *buffer, unsigned int variant)
{
	unsigned int setting = variant % SETTINGS;
	int err;

	*buffer = (struct buffer){
		.full = setting == FULL,
		.gfp = variant < SETTINGS ? GFP_KERNEL : GFP_KERNEL | __GFP_ZERO,
	};
	err = lru_create(&buffer->lru, limits[setting]);
	if (err)
		return err;
	if (buffer->full)
		err = lru_fill(&buffer->lru, ENTRY_SIZE);
	else
		kpool_set_oom_handler(buffer->lru.pool, NULL);
	if (err)
		lru_destroy(&buffer->lru);
	return err;
}

static void buffer_destroy(struct buffer *buffer)
{
	kpool_free(buffer->object);
	lru_destroy(&buffer->lru);
}

/* The caller has started the meter of @tally. */
static int resize(struct buffer *buffer, size_t size, struct tally *tally)
{
	void *object = kpool_realloc(buffer->lru.pool, buffer->object, size, buffer->gfp);
	bool moved = object != buffer->object;
	size_t kept = min(size, buffer->size);
	int err = 0;

	if (!object)
		return -ENOMEM;
	buffer->object = object;
	buffer->size = size;
	tally->steps++;
	if (!moved)
		return 0;

	tally->moves++;
	tally->copied += kept;
	if (buffer->full) {
		meter_stop(&tally->meter);
		err = lru_fill(&buffer->lru, ENTRY_SIZE);
		meter_start(&tally->meter);
	}
	return err;
}

/* Resize in one step, which is not measured. */
static int jump(struct buffer *buffer, size_t size)
{
	struct tally unused = {};

	return size == buffer->size ? 0 : resize(buffer, size, &unused);
}

/* Go from @from bytes to @to, a page at a time. */
static int walk(struct buffer *buffer, size_t from, size_t to, struct tally *tally)
{
	u64 most = (u64)MOST_COPIES * max(from, to);
	long step = to > from ? PAGE_SIZE : -PAGE_SIZE;
	int err = jump(buffer, from);

	meter_start(&tally->meter);
	while (!err && buffer->size != to)
		err = tally->copied > most ? -ETIME : resize(buffer, buffer->size + step, tally);
	meter_stop(&tally->meter);
	return err;
}

/* Grow an object from a page to @kib, and shrink it again. */
static int measure_realloc(unsigned int variant, unsigned long kib)
{
	size_t size = PAGE_ALIGN(kib * SZ_1K);
	struct tally grow = {}, shrink = {};
	struct buffer buffer;
	int err, shrink_err;

	err = size ? buffer_create(&buffer, variant) : -EINVAL;
	if (err)
		return err;
	err = walk(&buffer, PAGE_SIZE, size, &grow);
	shrink_err = walk(&buffer, size, PAGE_SIZE, &shrink);
	buffer_destroy(&buffer);

	report("grow %llu grow_KiB %llu shrink %llu shrink_KiB %llu",
	       mean(grow.meter.all, grow.steps), grow.copied / SZ_1K,
	       mean(shrink.meter.all, shrink.steps), shrink.copied / SZ_1K);
	return err ?: shrink_err;
}

const struct subject realloc_subject = {
	"realloc", measure_realloc,
	{ "unlimited", "roomy", "tight", "full",
	  "unlimited_zero", "roomy_zero", "tight_zero", "full_zero" }
};

/* Resize an object to a page above @kib and to a page below, by turns. */
static int measure_turns(unsigned int variant, unsigned long kib)
{
	size_t size = kib * SZ_1K;
	struct tally tally = {};
	struct buffer buffer;
	unsigned int i;
	int err;

	err = size > PAGE_SIZE ? buffer_create(&buffer, variant) : -EINVAL;
	if (err)
		return err;
	err = jump(&buffer, size);
	meter_start(&tally.meter);
	for (i = 0; !err && i < TURNS; i++)
		err = resize(&buffer, size + PAGE_SIZE, &tally) ?:
		      resize(&buffer, size - PAGE_SIZE, &tally);
	meter_stop(&tally.meter);
	buffer_destroy(&buffer);

	report("steps %lu moves %lu step %llu", tally.steps, tally.moves,
	       mean(tally.meter.all, tally.steps));
	return err;
}

const struct subject turns_subject = {
	"turns", measure_turns, { "unlimited", "roomy", "tight", "full" }
};
