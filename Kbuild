# SPDX-License-Identifier: GPL-2.0-only
obj-m := kpool.o

include $(src)/module/build.mk

kpool-y := $(addprefix module/, main.o $(kpool_parts))

%.o %.i %.s %.lst: private override KBUILD_CFLAGS_MODULE += $(kpool_part_flags)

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
