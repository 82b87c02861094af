// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replaying the kernel's own kmalloc and kfree calls, as record.sh caught them.
 *
 * A line of the trace is "SLOT SIZE ZEROED" for an allocation, or "SLOT 0 0"
 * for the free of what is in that slot. Every allocation has its free.
 */
#include <linux/kernel_read_file.h>
#include <linux/vmalloc.h>

#include "bench.h"
#include "compat.h"

struct event {
	void **slot;
	u32 size;
	gfp_t gfp;
};

static struct event *events;
static size_t nr_events;
static void **slots;

void bench_replay_unload(void)
{
	kvfree(events);
	kvfree(slots);
}

/* Each slot must be filled and emptied in turn, or a replay would corrupt memory. */
static int parse(char *text, size_t lines)
{
	unsigned int slot, size, zeroed;
	char *line;

	while (nr_events < lines && (line = strsep(&text, "\n"))) {
		if (sscanf(line, "%u %u %u", &slot, &size, &zeroed) != 3 || slot >= lines ||
		    size > KMALLOC_MAX_SIZE || !size == !slots[slot])
			return -EINVAL;
		slots[slot] = size ? ZERO_SIZE_PTR : NULL;
		events[nr_events++] = (struct event){
			&slots[slot], size, zeroed ? GFP_KERNEL | __GFP_ZERO : GFP_KERNEL
		};
	}
	return memchr_inv(slots, 0, lines * sizeof(*slots)) ? -EINVAL : 0;
}

int bench_replay_load(const char *path)
{
	size_t i, lines = 0;
	void *file = NULL;
	ssize_t length;
	char *text;
	int err;

	length = kernel_read_file_from_path(path, 0, &file, INT_MAX, NULL, READING_FIRMWARE);
	if (length < 0)
		return length;

	text = file;
	text[length - 1] = '\n';
	for (i = 0; i < length; i++)
		lines += text[i] == '\n';
	text[length - 1] = '\0';
	events = kvcalloc(lines, sizeof(*events), GFP_KERNEL);
	slots = kvcalloc(lines, sizeof(*slots), GFP_KERNEL);
	err = events && slots ? parse(text, lines) : -ENOMEM;
	vfree(file);
	return err;
}

static __always_inline void play(struct bench *b, struct kpool *pool, enum bench_peer peer,
				 const struct event *event)
{
	if (event->size)
		*event->slot = bench_alloc(b, pool, peer, event->size, event->gfp);
	else
		bench_free(b, pool, peer, *event->slot, 0);
}

static __always_inline unsigned long trace(struct bench *b, enum bench_peer peer)
{
	const struct event *event, *end = events + nr_events;
	struct kpool *pool = b->pool;

	bench_start(b);
	for (event = events; event != end; event++)
		play(b, pool, peer, event);
	bench_stop(b);
	return nr_events / 2;
}

BENCH_INSTANCE(trace, KPOOL)
BENCH_INSTANCE(trace, KMALLOC)

const struct bench_case bench_replay_cases[] = {
	BENCH_CASE(trace, KPOOL),
	BENCH_CASE(trace, KMALLOC),
	{}
};

/*
 * kmalloc shares its slabs with the whole kernel, so it is given just the sum
 * of its rounded sizes, as if it packed them perfectly.
 */
int bench_replay_memory(struct bench *b)
{
	long asked = 0, rounded = 0, peak_asked = 0, peak_rounded = 0;
	struct kpool_stats stats;
	struct kpool *pool;
	size_t i;

	if (!nr_events)
		return 0;
	pool = kpool_create("bench-trace", NULL);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	for (i = 0; i < nr_events; i++)
		play(b, pool, KPOOL, &events[i]);
	kpool_get_stats(pool, &stats);
	kpool_destroy(pool);

	for (i = 0; i < nr_events; i++) {
		long size = events[i].size ?: (long)*events[i].slot;
		long sign = events[i].size ? 1 : -1;

		*events[i].slot = (void *)size;
		asked += sign * size;
		rounded += sign * kmalloc_size_roundup(size);
		peak_asked = max(peak_asked, asked);
		peak_rounded = max(peak_rounded, rounded);
	}
	bench_report("trace_length", "ASKED", nr_events / 2, 1, "allocations");
	bench_report("trace_peak", "ASKED", peak_asked, SZ_1K, "KiB");
	bench_report("trace_peak", "KPOOL", stats.bytes_peak, SZ_1K, "KiB");
	bench_report("trace_peak", "KMALLOC", peak_rounded, SZ_1K, "KiB");
	return 0;
}
