# SPDX-License-Identifier: GPL-2.0-only
obj-m := kpool.o

# kpool-wrap links one of these into a module. Their calls must stay calls; see watch-stub.c.
obj-m += module/tools/serve-stub.o module/tools/watch-stub.o
CFLAGS_module/tools/watch-stub.o := -fno-optimize-sibling-calls

include $(src)/module/install/parts.mk

kpool-y := $(addprefix module/, $(kpool_parts))

%.o %.i %.s %.lst: private override KBUILD_CFLAGS_MODULE += $(kpool_part_flags)

# For tests, make KPOOL_CHECK=1 adds the invariant checker, and a tap on the calls to the kernel's
# allocators. The files that are left out handle memory that is no pool's.
ifeq ($(KPOOL_CHECK),1)
$(foreach object,$(filter-out %/block/index.o %/block/node.o %/check/site.o \
		%/calls.o %/check/finding.o module/serve/%,$(kpool-y)), \
	$(eval CFLAGS_$(object) += -include $(src)/test/stress/module/tap_calls.h))
kpool-y += module/check/invariants.o test/stress/module/tap.o

# Only an embedding module links this. It is compiled here for the linters.
always-y += module/install/embed.o
$(obj)/module/install/embed.o: part-of-module := y
CFLAGS_module/install/embed.o := -D__KPOOL_EMBED -D__KPOOL_HOST='"lint"'
endif

ifeq ($(KPOOL_GCOV),1)
GCOV_PROFILE := y
endif
