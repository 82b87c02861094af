# SPDX-License-Identifier: GPL-2.0-only
# Finding out what a kernel offers by compiling against it, since distributions backport freely.
#
#   $(call kpool_probe,LIST)   the compiler options for that list of probes; see probe.sh
#   $(kpool_features)          the same for kpool's own list
#   $(kpool_exports)           the options that say which rows of imports.h the kernel exports
#   $(kpool_failable)          the same for failable.h
#
# Expand them in a recipe, and not as the Kbuild is read: kbuild reads that to link and clean too.

ifndef kpool_probe_dir

kpool_probe_dir := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))

# Such a kernel's options are clang's, and gcc would only complain of each.
ifdef CONFIG_CC_IS_CLANG
ifeq ($(findstring clang,$(shell $(CC) --version)),)
kpool_clang := $(shell expr $(CONFIG_CLANG_VERSION) / 10000)
$(error this kernel was built with clang $(kpool_clang), and '$(strip $(CC))' is no working clang. \
	Install clang and lld, and give make LLVM=1, or LLVM=-$(kpool_clang) for clang-$(kpool_clang))
endif
endif

# Taken now, before any target adds the results to them.
kpool_probe_cc := $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) -include linux/compiler_types.h \
	$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) $(KBUILD_CFLAGS_MODULE) \
	-DKBUILD_MODNAME='"probe"' -DKBUILD_BASENAME='"probe"' -DKBUILD_MODFILE='"probe"'

kpool_probe_run = $(or \
	$(shell sh $(kpool_probe_dir)/probe.sh $(1) $(objtree)/Module.symvers $(kpool_probe_cc)),\
	$(error kpool cannot be compiled against this kernel; see the error above))

# A list is run once.
kpool_probe = $(or $(kpool_found_$(1)),\
	$(eval kpool_found_$(1) := $(call kpool_probe_run,$(1)))$(kpool_found_$(1)))

kpool_features = $(call kpool_probe,$(kpool_probe_dir)/kernel.probes)

kpool_exports = $(or $(kpool_found_exports),$(eval kpool_found_exports := \
	$(shell sh $(kpool_probe_dir)/exports.sh $(kpool_probe_dir)/imports.h \
		$(objtree)/Module.symvers))$(kpool_found_exports))

kpool_failable = $(or $(kpool_found_failable),$(eval kpool_found_failable := \
	$(shell sh $(kpool_probe_dir)/exports.sh $(kpool_probe_dir)/failable.h \
		$(objtree)/Module.symvers $(kpool_probe_cc) \
		$(if $(CONFIG_CC_IS_CLANG),-ferror-limit=0)))$(kpool_found_failable))

endif
