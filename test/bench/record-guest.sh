#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: trace kmalloc and kfree during some ordinary work, and write the calls to the
# second serial port in the format that replay.c describes.

tracing=/sys/kernel/tracing
mount -t tracefs trace $tracing
mkdir /work
mount -t tmpfs work /work
ip link set lo up

echo 65536 >$tracing/buffer_size_kb
echo 0 >$tracing/options/hash-ptr
echo 0 >$tracing/options/context-info
echo kmem:kmalloc kmem:kfree >$tracing/set_event

tar -xf /archive.tar -C /work
find /work -type f -exec md5sum {} + >/dev/null
ls -lR /work >/dev/null
httpd -f -p 127.0.0.1:8080 -h /work &
server=$!
until wget -qO /dev/null http://127.0.0.1:8080/linux/slab.h 2>/dev/null; do sleep 1; done
for file in $(cd /work && ls linux/[a-c]*.h); do
	wget -qO /dev/null "http://127.0.0.1:8080/$file"
done
nc -l -p 8081 127.0.0.1 >/tmp/received &
until nc 127.0.0.1 8081 </archive.tar 2>/dev/null; do sleep 1; done
kill $server

echo 0 >$tracing/tracing_on
grep -q '^overrun: 0$' $tracing/per_cpu/cpu0/stats

# Frees of older memory are dropped, and what is live at the end is freed there.
stty -F /dev/ttyS1 raw
awk '
function release(p) { print slot[p], 0, 0; spare[spares++] = slot[p]; delete slot[p] }
$1 == "kfree:" && $NF in slot { release($NF) }
$1 == "kmalloc:" {
	for (i = 3; $i !~ /^ptr=/; i++);
	size = substr($(i + 1), 11) + 0
	if (!size || $i ~ /^ptr=0*$/) next
	if ($i in slot) release($i)
	slot[$i] = spares ? spare[--spares] : slots++
	print slot[$i], size, ($(i + 3) ~ /__GFP_ZERO/)
}
END { for (p in slot) print slot[p], 0, 0 }' $tracing/trace >/tmp/calls
gzip </tmp/calls >/dev/ttyS1
stty -F /dev/ttyS1 raw # waits until the port has drained
