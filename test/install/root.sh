#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Make a Debian 12 root in the cache, and print its path. It has DKMS, the packaging tools and
# kernel 6.1, and holds the packages of kernel 6.12 in /new-kernel, not yet installed.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

packages=(build-essential debhelper dh-dkms dkms git kmod lintian pahole tiny-initramfs
	linux-image-cloud-amd64 linux-headers-cloud-amd64)

bootstrap() {
	say "Making a Debian root for the installation tests, which takes some minutes"
	"$VM/fetch.sh" sources >sources.list
	apt-config dump | grep -iE '^Acquire::https?::Proxy' >apt.conf || true
	# shellcheck disable=SC2016
	unshare --mount mmdebstrap --quiet --mode=root --variant=apt --include="${packages[*]}" \
		--aptopt="$PWD/apt.conf" --dpkgopt=force-unsafe-io \
		--customize-hook='mkdir -p "$1/new-kernel/partial"' \
		--customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq install -d \
			-oDir::Cache::Archives="$1/new-kernel" -oAPT::Sandbox::User=root \
			linux-image-6.12-cloud-amd64 linux-headers-6.12-cloud-amd64' \
		bookworm root sources.list
}

need mmdebstrap:mmdebstrap
dir=$CACHE/root-$(cksum <<<"${packages[*]}" | cut -d' ' -f1)
cached "$dir" bootstrap
echo "$dir/root"
