// SPDX-License-Identifier: GPL-2.0-only
/* Real NMIs, which one x86 CPU sends to another. */
#include "nolock.h"

#if HAS_NMI
#include <asm/apic.h>
#include <asm/nmi.h>

/* The guest has no other source of NMIs, so this claims them all. */
static int nmi_fn(unsigned int type, struct pt_regs *regs)
{
	expect(in_nmi());
	use_lane(IN_NMI, 4);
	return NMI_HANDLED;
}

int nmi_start(void)
{
	return register_nmi_handler(NMI_LOCAL, nmi_fn, 0, "kpool_nolock");
}

/* To the next CPU, or to this one if it is alone. Interrupts are off, so none goes offline. */
void nmi_send(void)
{
	unsigned int cpu = cpumask_next(smp_processor_id(), cpu_online_mask);

	if (cpu >= nr_cpu_ids)
		cpu = cpumask_first(cpu_online_mask);
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
}

void nmi_stop(void)
{
	/* A CPU takes a pending NMI before it takes this interrupt. */
	kick_all_cpus_sync();
	unregister_nmi_handler(NMI_LOCAL, "kpool_nolock");
}
#else
int nmi_start(void)
{
	return 0;
}

void nmi_send(void)
{
}

void nmi_stop(void)
{
}
#endif
