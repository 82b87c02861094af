# SPDX-License-Identifier: GPL-2.0-only
# Include this in a module's Kbuild or Makefile to build it against kpool, installed or in a built
# checkout. Either of these then puts that Kbuild's modules on kpool, their sources untouched:
#
#   KPOOL_WATCH := y         keep a record of each allocation; this wins if both are set
#   KPOOL_SERVE := a.o b.o   serve the kmalloc calls in these files from a pool
#
# "KPOOL_EMBED := name" compiles kpool into that module, which then needs no kpool.ko.
#
# A subdirectory with a Kbuild of its own needs its own setting, and its own include line.

kpool_here := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
kpool_prefix := $(abspath $(kpool_here)/../..)

kpool_comma := ,
kpool_hosts := $(sort $(patsubst %.ko,%,$(patsubst %.o,%,$(subst $(kpool_comma), ,$(KPOOL_EMBED)))))
clean-files += $(addsuffix .kpool,$(kpool_hosts))

# Kbuild reads the kernel's configuration only to compile and link, so cleaning always works.
ifdef CONFIG_MODULES

include $(kpool_here)/probe.mk

ifneq ($(wildcard $(kpool_prefix)/module/install/kpool.mk),)

kpool_include := $(kpool_prefix)/include
kpool_symvers := $(wildcard $(kpool_prefix)/Module.symvers)

ifeq ($(kpool_symvers)$(kpool_hosts),)
$(error kpool is not built. Run 'make -C $(kpool_prefix) KDIR=$(abspath $(objtree))')
endif

else

kpool_include := $(kpool_prefix)/include/kpool

# The first is from DKMS, whose module depmod prefers, and the second from "make install".
kpool_symvers := $(firstword $(wildcard \
	/var/lib/dkms/kpool/kernel-$(KERNELRELEASE)-$(shell uname -m)/Module.symvers \
	$(kpool_prefix)/lib/kpool/$(KERNELRELEASE)/Module.symvers))

ifeq ($(kpool_symvers)$(kpool_hosts),)
kpool_dkms := $(patsubst /usr/src/kpool-%/dkms.conf,%,$(wildcard /usr/src/kpool-*/dkms.conf))
$(error kpool is not built for kernel $(KERNELRELEASE). Run $(if $(kpool_dkms),\
	'sudo dkms install kpool/$(lastword $(kpool_dkms)) -k $(KERNELRELEASE)',\
	'sudo make install KDIR=$(abspath $(objtree))' in kpool's source tree))
endif

endif

# For subdirectories. This directory has it in kpool_cflags too, which no later line can drop.
subdir-ccflags-y += -I$(kpool_include)

# modpost refuses to read a symbol twice. "override" is needed to add to a value from the command
# line, and is avoided otherwise because it would silence the Kbuild's own later additions.
ifeq ($(filter $(realpath $(kpool_symvers)),$(realpath $(KBUILD_EXTRA_SYMBOLS))),)
ifeq ($(origin KBUILD_EXTRA_SYMBOLS),command line)
override KBUILD_EXTRA_SYMBOLS += $(kpool_symvers)
else
KBUILD_EXTRA_SYMBOLS += $(kpool_symvers)
endif
endif

# The rest is expanded only when a recipe runs. By then kbuild has read the whole Kbuild and listed
# its objects in real-obj-m, so it does not matter where the include line stands.

kpool_yes := y Y yes Yes YES 1 true on
kpool_no := n N no No NO 0 false off

kpool_watch = $(filter $(kpool_yes),$(KPOOL_WATCH))
kpool_serve = $(strip $(subst $(kpool_comma), ,$(KPOOL_SERVE)))

# Objects are compared by absolute path, so that a.o, ./a.o and a.c are all one.
kpool_path = $(abspath $(addprefix $(obj)/,$(1:.c=.o)))
kpool_objects = $(abspath $(filter %.o,$(real-obj-m)))
kpool_target = $(abspath $(basename $@).o)
kpool_missing = $(strip $(foreach name,$(kpool_serve),\
	$(if $(filter $(call kpool_path,$(name)),$(kpool_objects)),,$(name))))

kpool_check = $(strip $(kpool_embed_check) \
	$(if $(kpool_hosts),,$(if $(KPOOL_EMBED),$(error Set KPOOL_EMBED before including kpool.mk))) \
	$(if $(filter-out $(kpool_yes) $(kpool_no),$(KPOOL_WATCH))$(word 2,$(KPOOL_WATCH)),\
		$(error KPOOL_WATCH is '$(strip $(KPOOL_WATCH))'; set it to y or n)) \
	$(if $(kpool_missing),\
		$(error KPOOL_SERVE names $(kpool_missing), which no module of this Kbuild has. \
			Its files are: $(or $(kpool_objects:$(abspath $(obj))/%=%),none))) \
	$(if $(and $(kpool_watch),$(filter file,$(origin KPOOL_WATCH)),$(if $(kpool_objects),,y)),\
		$(error KPOOL_WATCH is set in a Kbuild that builds no module itself. \
			Set it, and include kpool.mk, in the one that lists the module's files)))

kpool_watch_flags := -D__KPOOL_WATCH -fno-optimize-sibling-calls
kpool_serve_flags = -D__KPOOL_SERVE \
	$(if $(filter $(call kpool_path,$(kpool_serve)),$(kpool_target)),-D__KPOOL_SERVE_FILE)

# The overlay's headers wrap the kernel's of the same names, so they must be found first.
kpool_overlay = $(if $(filter $(kpool_target),$(kpool_copy_paths)),,$(if \
	$(kpool_watch)$(kpool_serve),-I$(kpool_include)/kpool/internal/overlay))
kpool_cflags = $(kpool_check) -I$(kpool_include) $(kpool_host_flags) $(if $(kpool_overlay),\
	$(kpool_features) -include $(kpool_include)/kpool/internal/redirect.h \
	$(if $(kpool_watch),$(kpool_watch_flags),$(kpool_serve_flags)))

# Set for each target, these survive whatever the Kbuild or the command line assigns.
%.o %.i %.s %.lst: private override NOSTDINC_FLAGS += $(kpool_overlay)
%.o %.i %.s %.lst: private override KBUILD_CFLAGS_MODULE += $(kpool_cflags)

ifneq ($(kpool_hosts),)
include $(kpool_here)/embed.mk
endif

# A Kbuild that compiles nothing is checked too.
ifdef need-modorder
PHONY += kpool-check
$(obj)/modules.order: | kpool-check
kpool-check: ; @: $(kpool_check)
endif

endif
