// SPDX-License-Identifier: GPL-2.0-only
/* The calls to kpool that are in progress, so that a hook or a handler can tell whose it is in. */
#include "stress.h"

#include <linux/sched.h>

static struct stress_call calls[256];
static unsigned int nr_calls;	/* no later one has ever been used */

/* An interrupt shares its task with the code that it interrupts, so the level is added. */
static unsigned long this_context(void)
{
	return (unsigned long)current + (in_hardirq() ? 2 : !!in_serving_softirq());
}

/* Until stress_call_end(), what kpool takes in this context goes on @account, if there is one. */
struct stress_call *stress_call_begin(enum stress_account account)
{
	unsigned long context = this_context();
	unsigned int i = 0, used;

	while (READ_ONCE(calls[i].context) || cmpxchg(&calls[i].context, 0, context))
		i = (i + 1) % ARRAY_SIZE(calls);
	while ((used = READ_ONCE(nr_calls)) <= i)
		cmpxchg(&nr_calls, used, i + 1);

	calls[i].account = account;
	calls[i].unposted = 0;
	calls[i].handler_calls = 0;
	calls[i].frees = 0;
	calls[i].no_runs = false;
	calls[i].exhausted = false;
	return &calls[i];
}

/* @call may be NULL. */
void stress_call_end(struct stress_call *call)
{
	if (!call)
		return;
	if (call->unposted)
		stress_ledger_post(call->account, call->unposted);
	/* Pairs with the cmpxchg() of the next context to claim it. */
	smp_store_release(&call->context, 0);
}

/* The call that this context is in, or NULL. */
struct stress_call *stress_this_call(void)
{
	unsigned int i, used = READ_ONCE(nr_calls);
	unsigned long context = this_context();

	for (i = 0; i < used; i++)
		if (READ_ONCE(calls[i].context) == context)
			return &calls[i];
	return NULL;
}
