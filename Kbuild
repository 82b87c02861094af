# SPDX-License-Identifier: GPL-2.0-only
obj-m := kpool.o

kpool-y := $(addprefix module/, main.o \
	$(addprefix block/, node.o work.o budget.o page.o index.o block.o) \
	$(addprefix cache/, class.o bin.o pcp.o cache.o typed.o idle.o) \
	$(addprefix pool/, stats.o reclaim.o limit.o evict.o oom.o route.o alloc.o \
		free.o realloc.o bulk.o object.o string.o rcu.o serve.o redirect.o module.o \
		shrinker.o hotplug.o name.o setup.o cache.o create.o) \
	$(addprefix arena/, block.o bump.o mark.o string.o) \
	$(addprefix debug/, callsite.o record.o guard.o watch.o escape.o probe.o sweep.o \
		debug.o))
kpool-$(CONFIG_DEBUG_FS) += module/debug/debugfs.o

ccflags-y := -I$(src)/include -I$(src)/module

# The invariant checker is for tests: make KPOOL_CHECK=1.
ifeq ($(KPOOL_CHECK),1)
kpool-y += module/debug/check.o
endif

ifeq ($(KPOOL_GCOV),1)
GCOV_PROFILE := y
endif
