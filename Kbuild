# SPDX-License-Identifier: GPL-2.0-only
obj-m := kpool.o

kpool-y := $(addprefix module/, \
	account.o map.o block.o spare.o large.o callsite.o guard.o class.o bin.o small.o \
	census.o reclaim.o pool.o realloc.o bulk.o \
	arena_block.o arena.o arena_mark.o arena_string.o \
	shrinker.o hotplug.o name.o setup.o lifecycle.o)
kpool-$(CONFIG_DEBUG_FS) += module/debugfs.o

ccflags-y := -I$(src)/include -I$(src)/module

# The invariant checker is for tests: make KPOOL_CHECK=1.
ifeq ($(KPOOL_CHECK),1)
kpool-y += module/check.o
endif

ifeq ($(KPOOL_GCOV),1)
GCOV_PROFILE := y
endif
