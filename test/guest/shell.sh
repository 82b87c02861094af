# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The guest's side of "make shell".

insmod /kpool.ko
[ ! -d /sys/kernel/tracing ] || mount -t tracefs trace /sys/kernel/tracing
cat <<END

kpool is loaded, and the examples are in /. Try:
  insmod wordcount.ko; echo to be or not to be >/dev/wordcount; cat /dev/wordcount
  cat /sys/kernel/debug/kpool/summary
Leave with 'exit', or with Ctrl-A X.

END
setsid cttyhack sh || true
