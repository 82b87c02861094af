# SPDX-License-Identifier: GPL-2.0-only
# The commands that a user types; "make help" lists them. Kbuild holds the rules for kbuild.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr
DEPMOD ?= depmod
TIME ?= 60

# A "$" in a file's name is no reference to a variable.
override FILE := $(value FILE)

# The scripts take these from the environment.
export KDIR PREFIX DEPMOD DESTDIR INSTALL_MOD_PATH FILE TEST KERNEL PART

KBUILD = -C '$(KDIR)' M='$(CURDIR)'
CONSUMER = KPOOL='$(CURDIR)' KBUILD_EXTRA_SYMBOLS='$(CURDIR)/Module.symvers'

define HELP
Build, against the kernel in KDIR (default: the running kernel's headers)
  make                        kpool.ko and Module.symvers
  make kunit                  test/kunit/kpool_test.ko, for a kernel with CONFIG_KUNIT
  make bench-module           the benchmark in test/bench, to load on a machine of your own
  make compile_commands.json  for clangd and other editors' tools
  make clean

Install; see docs/install.md, which also covers KUnit and signing for Secure Boot
  make install                the module, headers, kpool.mk and the tools;
                              takes DESTDIR and INSTALL_MOD_PATH
  make uninstall              undo that
  make dkms-install           have DKMS build kpool for this kernel and each new one
  make dkms-uninstall         undo that
  make deb                    the kpool-dkms package, in .build/

Run in QEMU; these install the tools that they need, and cache kernels in ~/.cache/kpool
  make demo [FILE=text]       count words and find a plain module's bugs, on Debian's kernel;
                              FILE is UTF-8, or UTF-16 with a byte-order mark
  make shell [KERNEL=name]    a guest's shell, with kpool loaded and the examples at hand
  make test [TEST=suites]     KUnit with KASAN, lockdep and kmemleak, and the guest checks
  make stress [TIME=seconds]  threads and interrupts on shared pools
  make test-matrix [KERNEL=name]  the tests on every supported kind of kernel
  make test-real [KERNEL=name] [PART=name]  Debian's modules, watched, served and swept
  make test-planted           that the tests catch bugs that are planted in a copy of the tree
  make test-scale             that costs grow no faster than the work
  make test-install           every way to install, in a throwaway root
  make coverage               line coverage of module/
  make bench                  kpool beside kmalloc and the kernel's other allocators
  make lint                   checkpatch, sparse, kernel-doc, W=1, shellcheck and the layers
endef

modules: headers
	$(MAKE) $(KBUILD) modules

headers:
	@module/install/check-path.sh "$$(pwd -P)" "Move kpool, or use 'make dkms-install' or 'make deb'."
	@module/install/release.sh >/dev/null

kunit: modules
	@grep -q '^CONFIG_KUNIT=' '$(KDIR)/include/config/auto.conf' || { \
		echo "error: the kernel in $(KDIR) lacks CONFIG_KUNIT;" \
			"'make test' builds and boots one that has it" >&2; exit 1; }
	$(MAKE) $(KBUILD)/test/kunit $(CONSUMER) modules

bench-module: modules
	$(MAKE) $(KBUILD)/test/bench $(CONSUMER) modules

compile_commands.json: modules
	module/install/compile-commands.sh >$@

clean:
	rm -rf .build Module.symvers modules.order compile_commands.json
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.o.d' -o -name '*.gcno' \
		-o -name Module.symvers -o -name modules.order \) -exec rm -f {} +

help:
	@: $(info $(HELP))

install: modules
install uninstall:
	@module/install/install.sh $@

dkms-install dkms-uninstall:
	@MAKEFLAGS= module/install/dkms.sh $(@:dkms-%=%)

deb:
	@module/install/deb.sh

demo shell:
	@test/vm/$@.sh

test:
	@test/run.sh

stress:
	@TIME=$(TIME) test/stress/run.sh 7.3

test-matrix:
	@test/matrix.sh

test-real:
	@test/real/run.sh

test-planted:
	@test/run.sh planted

test-scale:
	@test/stress/scale.sh

test-install:
	@test/install/run.sh

lint coverage:
	@test/$@.sh

bench:
	@test/bench/run.sh

.DELETE_ON_ERROR:
.PHONY: modules headers kunit bench-module clean help install uninstall dkms-install \
	dkms-uninstall deb demo shell test stress test-matrix test-real test-planted test-scale \
	test-install lint coverage bench
