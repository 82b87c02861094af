# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In a guest whose /lib/modules came from an installation: modprobe of a consumer loads kpool.

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

modprobe kpool
expect -e $KPOOL/summary
rmmod kpool

# DKMS built this one, first with an older kpool.
if grep -q /hello.ko /lib/modules/*/modules.dep; then
	modprobe hello
	logged "hello from kpool $(cat /sys/module/kpool/version)"
	rmmod hello kpool
fi

modprobe wordcount
echo to be or not to be >/dev/wordcount
expect "$(sort -k2 /dev/wordcount | xargs)" = '2 be 1 not 1 or 2 to'
expect "$(pool_stat wordcount objects)" = 4
rmmod wordcount kpool

modprobe watched
expect "$(pool_stat watched objects)" = 1
rmmod watched
/kpool-sweep /lib/modules/*/extra/watched.ko

# This is one of the distribution's, after kpool-wrap.
insmod /served.ko
expect -e $KPOOL/pools/served/lists
rmmod dummy
rmmod kpool
