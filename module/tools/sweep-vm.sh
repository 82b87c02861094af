#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# sweep-vm.sh DIR KERNEL TIMEOUT: stand in for kpool-sweep's runner, and pass its requests to one
# in a guest of virtme-ng. It answers for a guest that crashes or hangs, and then boots another.
# It also takes the request "reboot", and adds the line "fresh" to the first answer of each boot.
#
# KPOOL_VIRTME_OPTIONS has more options for virtme-run, such as "--cpus 4 --memory 4G".

# A trap calls some functions.
# shellcheck disable=SC2317
set -u

dir=$1 kernel=$2 timeout=$3
here=$(dirname "$0") guest='' console='' accelerator=()
read -ra options <<<"${KPOOL_VIRTME_OPTIONS-}"

# Seconds for a boot with KVM and without, and for a guest's runner to notice a timeout.
KVM_BOOT=30 BOOT=300 GRACE=15
# A guest is replaced once it has leaked this many bytes, or a cache, whose name stays taken.
LEAKS=200000000

refuse() {
	printf 'error %s\nend\n' "$*"
	exit 2
}

# The console's reader ends when QEMU has.
stop() {
	[ -n "$guest" ] || return 0
	kill "$guest" 2>/dev/null
	exec 5>&- 6<&-
	wait "$guest" "$console"
	guest=''
}

# Only 9p lets QEMU itself keep the files read-only. The second export of them is for sweep-init.sh.
# timeout passes a signal on to QEMU, and gets one even if this script is killed.
start() {
	local argument arguments=()

	for argument in "init=$dir/init" loglevel=5 oops=panic unknown_nmi_panic printk.devkmsg=on \
		kasan_multi_shot mitigations=off cryptomgr.notests=1 no_timer_check; do
		arguments+=(--kopt "$argument")
	done
	rm -f "$dir"/{to,from,serial,monitor.in,monitor.out}
	mkfifo "$dir"/{to,from,serial,monitor.in,monitor.out}
	: >"$dir/console"
	cat "$dir/serial" >>"$dir/console" &
	console=$!
	TMPDIR=$dir setpriv --pdeathsig TERM timeout -k 5 0 virtme-run --kimg="$kernel" --mods auto \
		--force-9p --force-initramfs --disable-microvm --memory 1G --cpus 1 --show-boot-console \
		"${accelerator[@]}" "${arguments[@]}" --script-sh true "${options[@]}" --qemu-opts \
		-fsdev local,id=cached,path=/,security_model=none,readonly=on,multidevs=remap \
		-device virtio-9p-pci,fsdev=cached,mount_tag=cached -monitor "pipe:$dir/monitor" \
		<"$dir/to" >"$dir/from" 2>"$dir/serial" &
	guest=$! leaked=0
	exec 5>"$dir/to" 6<"$dir/from"
}

# boots_within SECONDS
boots_within() {
	local line end=$((SECONDS + $1))

	start
	while ((SECONDS < end)) && ! grep -aq 'KVM internal error' "$dir/console"; do
		IFS= read -r -t 1 line <&6 && [ "$line" = ready ] && return
		kill -0 "$guest" 2>/dev/null || break
	done
	stop
	false
}

# /dev/kvm can be there and still not run a guest, as in some virtual machines.
boot() {
	if [ ${#accelerator[@]} = 0 ] && [ -w /dev/kvm ] &&
		[[ " ${options[*]} " != *' --disable-kvm '* ]]; then
		boots_within $KVM_BOOT && return
		accelerator=(--disable-kvm)
		boots_within $BOOT &&
			echo "kpool-sweep: KVM does not run the guest, so QEMU emulates it" >&2
	else
		boots_within $BOOT
	fi && return
	! grep -aq 'Failed to mount real root' "$dir/console" ||
		refuse "the kernel $kernel has no 9p, by which a guest sees this machine's files;" \
			"Debian's cloud kernels lack it, so build the modules for its ordinary kernel"
	sed '/Kernel panic/q' "$dir/console" | tail -n 15 >&2
	refuse "the guest did not boot the kernel $kernel"
}

# Pass on the answer to one request. A guest that says nothing gets an NMI, which panics it
# and so shows what it was running.
relay() {
	local line result status=crashed

	: >"$dir/partial"
	echo "$1" >&5
	while IFS= read -r -t $((timeout + GRACE)) line <&6; result=$? && [ $result = 0 ]; do
		printf '%s\n' "$line" >>"$dir/partial"
		[ "$line" = end ] || continue
		from=$(($(wc -c <"$dir/console") + 1))
		cat "$dir/partial"
		leaked=$(awk -v sum="$leaked" -v max=$LEAKS '
			$1 $2 == "findingleak" { sum += $6 }
			$1 == "spoilt" || $1 $2 $4 == "findingleakcache" { sum += max }
			END { print sum < max ? sum : max }' "$dir/partial")
		((leaked < LEAKS)) || stop
		return
	done
	if [ $result -gt 128 ]; then
		status=hung
		echo nmi 1<>"$dir/monitor.in"
		read -r -t $GRACE line <&6
	fi
	stop
	printf '%s\n' "status $status" spoilt
	grep -a '^finding ' "$dir/partial"
	tail -c "+$from" "$dir/console" | tr -d '\r\000' | awk '{ print "log " $0 }'
	echo end
}

trap stop EXIT
trap 'stop; exit 2' HUP TERM
trap : PIPE

command -v virtme-run >/dev/null ||
	refuse "--vm needs virtme-run; install the packages virtme-ng, busybox-static and qemu-system"
[ ! -e "$kernel" ] || kernel=$(realpath -- "$kernel")
[ -e "$kernel" ] || [ -e "/boot/vmlinuz-$kernel" ] || [ -e "/boot/vmlinux-$kernel" ] ||
	[ -e "/usr/lib/modules/$kernel/vmlinuz" ] ||
	refuse "there is no kernel $kernel; install it, or name its image with --vm=IMAGE"
cp "$here/sweep-init.sh" "$dir/init"
# The guest would read the debugging information at each load.
"${CROSS_COMPILE-}strip" --strip-debug "$dir"/*.ko 2>/dev/null

while read -r request; do
	if [ "$request" = reboot ]; then
		stop
		continue
	fi
	if [ -n "$guest" ]; then
		relay "$request"
	elif [ "$request" = last ]; then
		echo end
	else
		boot && echo fresh
		from=$(($(wc -c <"$dir/console") + 1))
		relay "$request"
	fi
done
