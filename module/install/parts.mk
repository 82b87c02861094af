# SPDX-License-Identifier: GPL-2.0-only
# What kpool is made of and how that is compiled, whether as kpool.ko or inside another module.

kpool_source := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))..)

include $(kpool_source)/install/probe.mk

kpool_parts := main.o \
	$(addprefix core/, work.o name.o account.o) \
	$(addprefix block/, node.o defer.o page.o index.o block.o) \
	$(addprefix cache/, class.o bin.o pcp.o cache.o idle.o) \
	$(addprefix reclaim/, flush.o oom.o) \
	$(addprefix pool/, stats.o route.o alloc.o free.o realloc.o bulk.o) \
	$(addprefix pool/, stock.o cache.o create.o) \
	$(addprefix arena/, block.o bump.o mark.o string.o shared.o) \
	$(addprefix serve/, slab.o list.o calls.o) \
	$(addprefix check/, site.o record.o finding.o probe.o sweep.o tracker.o guard.o) \
	$(addprefix check/, debug.o watch.o free.o quarantine.o escape.o calls.o reach.o)

# Kernels before 5.18 are written in C89.
kpool_part_flags = -D__KPOOL_ITSELF -I$(dir $(kpool_source))include -iquote$(kpool_source) \
	$(kpool_features) $(kpool_exports) $(kpool_failable) \
	$(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11) -Wno-declaration-after-statement

# sparse does not know -iquote.
CHECKFLAGS += -I$(kpool_source)
