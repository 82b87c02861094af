# SPDX-License-Identifier: GPL-2.0-only
obj-m := kpool.o

kpool-y := $(addprefix module/, main.o \
	$(addprefix block/, node.o work.o budget.o page.o index.o block.o) \
	$(addprefix cache/, class.o bin.o pcp.o cache.o typed.o idle.o) \
	$(addprefix pool/, stats.o reclaim.o limit.o evict.o oom.o refill.o route.o \
		alloc.o free.o realloc.o bulk.o object.o string.o rcu.o serve.o redirect.o module.o \
		shrinker.o hotplug.o name.o setup.o cache.o create.o) \
	$(addprefix arena/, block.o bump.o mark.o string.o) \
	$(addprefix debug/, callsite.o record.o guard.o watch.o escape.o probe.o sweep.o \
		debug.o))
kpool-$(CONFIG_DEBUG_FS) += module/debug/debugfs.o

ccflags-y := -I$(src)/include -I$(src)/module

# For tests, make KPOOL_CHECK=1 adds the invariant checker, and a tap on the calls to the kernel's
# allocators. The index and the probe of a task's node take memory that is no pool's.
ifeq ($(KPOOL_CHECK),1)
$(foreach object,$(filter-out %/block/index.o %/block/node.o,$(kpool-y)), \
	$(eval CFLAGS_$(object) += -include $(src)/test/stress/module/tap_calls.h))
kpool-y += module/debug/check.o test/stress/module/tap.o
endif

ifeq ($(KPOOL_GCOV),1)
GCOV_PROFILE := y
endif
