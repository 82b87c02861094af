#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Install kpool every way in a throwaway Debian root, boot that root's kernels with what was
# installed, and run demo.sh. The machine's own /usr, /lib/modules and /boot are not touched.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

if [ "$(id -u)" != 0 ]; then
	say "Making and entering a root needs sudo. Its cache and logs are root's own."
	exec sudo env KPOOL_OUT=/root/.cache/kpool/build DEBIAN_MIRROR="${DEBIAN_MIRROR-}" "$0"
fi

need rsync:rsync
base=$("$TOP/test/install/root.sh")
log=$OUT/logs/install.log
mkdir -p "$OUT/logs"
scratch=$(mktemp -d -p "$OUT")
trap 'rm -rf --one-file-system "$scratch"' EXIT
root=$scratch/root

say "Installing in a copy of $base, which takes some minutes. Log: $log"
cp -a --reflink=auto "$base" "$root"
mkdir "$root/play"
rsync -rlp --exclude=.git --exclude-from="$TOP/.gitignore" "$TOP/" "$root/play/origin"
unshare --mount --pid --fork --kill-child --root="$root" --mount-proc \
	/usr/bin/env -i PATH=/usr/sbin:/usr/bin HOME=/play DEBIAN_FRONTEND=noninteractive \
	bash /play/origin/test/install/inside.sh 3>&1 >"$log" 2>&1 </dev/null || {
	tail -n 25 "$log" >&2
	die "see $log"
}

status=0
for system in "$root"/play/systems/*; do
	name=modprobe_runs_the_example_from_${system##*/}
	if "$VM/boot.sh" --name "$name" --image "$system/image" stock-6.12 \
		"$system/script" "$system"/files/* >/dev/null; then
		echo "PASS $name"
	else
		echo "FAIL $name"
		status=1
	fi
done
"$TOP/test/install/demo.sh" || status=1
exit $status
