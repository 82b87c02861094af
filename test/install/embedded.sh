# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In a guest that has no kpool.ko: a module that DKMS built runs on its own copy.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

modprobe embedded
logged 'hello from kpool [0-9.]+, to embedded'
expect "$(value objects $KPOOL-embedded/pools/greetings/stats)" = 1
expect ! -e /sys/module/kpool
rmmod embedded
expect ! -e $KPOOL-embedded
