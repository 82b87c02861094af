// SPDX-License-Identifier: GPL-2.0-only
/*
 * Objects with next to no work between the calls, so that much of the time is
 * spent inside kpool: in the fast paths, where interrupts must land, and in the
 * bins, where CPUs must meet.
 */
#include "stress.h"

#define FLOOD_MAX	768

struct link {
	struct link *next;
	unsigned long seal;
	int cpu;
};

static struct link *mailbox;

/* A constant size is served inline where the kernel allows, unless the name is in brackets. */
void stress_hot_step(struct stress_actor *actor)
{
	struct kpool *pool = stress_pools[PLAIN];
	u32 draw = prandom_u32_state(&actor->random);
	void **held = &actor->hot[draw % HOT_HELD];
	void **p = *held;

	actor->operations++;
	if (!p) {
		if (draw & HOT_HELD)
			p = kpool_alloc(pool, HOT_SIZE, GFP_ATOMIC | __GFP_NOWARN);
		else
			p = (kpool_alloc)(pool, HOT_SIZE, GFP_ATOMIC | __GFP_NOWARN);
		if (p)
			*p = held;
		*held = p;
		return;
	}

	expect(*p == held);
	*held = NULL;
	if (draw & HOT_HELD)
		kpool_free(p);
	else if (draw & 2 * HOT_HELD)
		kpool_free_sized(pool, p, HOT_SIZE);
	else
		(kpool_free_sized)(pool, p, HOT_SIZE);
}

/* A request that the kernel refuses drains this CPU's lists, which trusts all their counts. */
void stress_drain_step(struct stress_actor *actor)
{
	struct stress_call *call = stress_call_begin(NO_ACCOUNT);

	call->no_runs = true;
	/* No idle block serves an accounted request. */
	expect(!kpool_alloc(stress_pools[PLAIN], 4 * PAGE_SIZE,
			    GFP_NOWAIT | __GFP_NOWARN | __GFP_ACCOUNT));
	stress_call_end(call);
	actor->operations++;
}

static unsigned long seal(const struct link *link)
{
	return (unsigned long)link + ~(unsigned long)link->next * 3;
}

static bool intact(const struct link *link)
{
	return link && expect(link->seal == seal(link));
}

/* Allocate more than a CPU caches, leave it for the next thread, and free what the last left. */
void stress_flood_step(struct stress_actor *actor)
{
	size_t size = stress_below(actor, 4) ? 2048 : HOT_SIZE;
	u32 count = stress_below(actor, FLOOD_MAX);
	struct link *link, *chain = NULL;

	while (count--) {
		link = kpool_alloc(stress_pools[PLAIN], size, GFP_KERNEL);
		if (!stress_granted(link, PLAIN, size, GFP_KERNEL))
			break;
		link->next = chain;
		link->seal = seal(link);
		link->cpu = raw_smp_processor_id();
		chain = link;
		actor->operations++;
		stress_invite_interrupts(actor);
	}

	for (link = xchg(&mailbox, chain); intact(link); link = chain) {
		chain = link->next;
		actor->crossed += link->cpu != raw_smp_processor_id();
		kpool_free(link);
		actor->operations++;
		stress_invite_interrupts(actor);
	}
}

void stress_chains_audit(struct stress_books *books)
{
	struct link *link;

	for (link = mailbox; intact(link); link = link->next)
		books->objects[PLAIN]++;
}

void stress_chains_free(void)
{
	struct link *link, *next;

	for (link = mailbox; intact(link); link = next) {
		next = link->next;
		kpool_free(link);
	}
}
