# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The steps of run.sh that happen inside the throwaway root, each building on the one before.
# Verdicts go to descriptor 3. What is to be booted is left in /play/systems.

set -euo pipefail
shopt -s inherit_errexit
[ -d /new-kernel ] || { echo "error: only run.sh may run this" >&2 && exit 1; }

version=$(/play/origin/module/install/version.sh)
deb=/play/kpool/.build/kpool-dkms_${version}_all.deb
old=$(cd /lib/modules && echo 6.1.*)
export MAKEFLAGS
MAKEFLAGS=-j$(nproc)

headers() { echo "/lib/modules/$1/build"; }

# fails_with REGEX COMMAND...
fails_with() {
	local output

	if output=$("${@:2}" 2>&1); then
		return 1
	fi
	grep -E "$1" <<<"$output"
}

# build_example NAME RELEASE: build a copy, away from any checkout.
build_example() {
	rm -rf "/play/$1"
	cp -r "/play/origin/docs/example/$1" /play
	make -C "$(headers "$2")" M="/play/$1" modules
}

# build_watched RELEASE
build_watched() {
	rm -rf /play/watched
	install -Dm644 -t /play/watched /play/origin/test/install/watched.c
	printf '%s\n' 'obj-m := watched.o' 'KPOOL_WATCH := y' 'include /usr/share/kpool/kpool.mk' \
		>/play/watched/Kbuild
	make -C "$(headers "$1")" M=/play/watched modules
}

# add_kernel RELEASE: to DKMS, one more kernel that has its headers.
add_kernel() {
	mkdir "/lib/modules/$1"
	ln -s "$(headers "$old")" "$(headers "$1")"
}

# add_consumer NAME build|install [LINE...]: hello under DKMS, renamed and with more source.
# The one named plain does not use kpool.
add_consumer() {
	local source=/usr/src/$1-1.0 example=/play/origin/docs/example/hello

	mkdir "$source"
	sed "s/hello/$1/" $example/Kbuild >"$source/Kbuild"
	sed "s/hello/$1/" $example/dkms.conf >"$source/dkms.conf"
	printf '%s\n' "${@:3}" | cat $example/hello.c - >"$source/$1.c"
	[ "$1" != plain ] || cp /play/origin/test/install/watched.c "$source/$1.c"
	dkms "$2" "$1/1.0" -k "$old"
}

# built_with MODULE: the release of kpool that an installed copy of hello would log.
built_with() { strings "$(modinfo -nk "$old" "$1")" | grep -xE '[0-9]\.[0-9]+\.[0-9]+' | sort -u; }

# keep_modules SYSTEM SCRIPT RELEASE MODULE...: keep the kernel, depmod's index and the modules, for
# a boot that runs SCRIPT.
keep_modules() {
	mkdir -p "$1/files"
	cp "/play/origin/test/install/$2" "$1/script"
	cp "/boot/vmlinuz-$3" "$1/image"
	modinfo -nk "$3" "${@:4}" | xargs cp --parents -t "$1/files" "/lib/modules/$3/modules.dep"
}

# keep_system WAY RELEASE [MODULE...]: keep kpool and its consumers.
keep_system() {
	local system=/play/systems/$1_on_${2%.*}

	build_example wordcount "$2"
	build_watched "$2"
	install -Dm644 -t "/lib/modules/$2/extra" /play/wordcount/wordcount.ko /play/watched/watched.ko
	depmod "$2"
	keep_modules "$system" guest.sh "$2" kpool wordcount watched "${@:3}"
	kpool-wrap serve "$(modinfo -nk "$2" dummy)" "$system/files/served.ko"
	cp "$(command -v kpool-sweep)" "$system/files"
	rm -r "/lib/modules/$2/extra"
	depmod "$2"
}

installed_for() { [ "$(modinfo -k "$1" -F version kpool)" = "$version" ]; }

# no_trace_of GLOB
no_trace_of() {
	local found

	found=$(find / -xdev \( -path /play -o -path /proc \) -prune -o -iname "$1" -print)
	echo "$found"
	[ -z "$found" ]
}

nothing_is_left() {
	no_trace_of '*kpool*'
	modules=$(cat /lib/modules/*/modules.dep)
	[[ $modules != *kpool* ]]
}

# commit DIRECTORY
commit() {
	git -C "$1" add .
	git -C "$1" -c user.name=kpool -c user.email=kpool@example.org commit -qm Snapshot
}

clone_says_what_to_install_without_headers() {
	git -C /play/origin init -q
	commit /play/origin
	git clone -q file:///play/origin /play/kpool
	cd /play/kpool
	fails_with 'apt install .*linux-headers-' make KDIR=/nowhere
}

path_that_kbuild_cannot_use_is_named() {
	cp -r /play/origin '/play/my kpool'
	fails_with 'with a space in it: /play/my kpool' make -C '/play/my kpool' KDIR="$(headers "$old")"
	ln -s 'my kpool' /play/link
	(cd /play/link && fails_with 'with a space in it' make KDIR="$(headers "$old")")
	mv '/play/my kpool' "/play/ada's"
	fails_with "with the character ' in it" make -C "/play/ada's" KDIR="$(headers "$old")"
	mv "/play/ada's" '/play/my kpool'
	fails_with 'with a space in it: /opt/a b' env PREFIX='/opt/a b' module/install/install.sh install
}

package_builds_with_no_lintian_error() {
	make deb
	lintian --allow-root --fail-on error "$deb"
	[ "$(dpkg-deb -f "$deb" Version)" = "$version" ]
}

package_upgrades_and_drops_the_old_version() {
	cp -r /play/origin /play/older
	sed -i -E 's/(define KPOOL_VERSION_(MAJOR|MINOR|PATCH)).*/\1 0/' \
		/play/older/include/kpool/version.h
	make -C /play/older deb
	add_kernel 5.4.0-1-amd64
	dpkg -i /play/older/.build/kpool-dkms_0.0.0_all.deb
	[ "$(modinfo -k "$old" -F version kpool)" = 0.0.0 ]
	cp "$(modinfo -nk "$old" kpool)" /play/kpool-0.0.0.ko
	cp -r /usr/share/doc/kpool-dkms/docs/example/hello /usr/src/hello-1.0
	dkms install hello/1.0 -k "$old"
	add_consumer idle build
	add_consumer stuck install '#if KPOOL_VERSION_CODE' '#error' '#endif'
	add_consumer plain install
	[ "$(built_with hello)" = 0.0.0 ]
	dpkg -i "$deb" 2>&1 | tee /play/upgrade.log
	installed_for "$old"
	no_trace_of '*kpool*0.0.0*'
	[ ! -e /var/lib/dkms/kpool/0.0.0 ]
}

upgrade_rebuilds_dkms_consumers_and_names_one_that_fails() {
	[ "$(built_with hello)" = "$version" ]
	[[ $(dkms status idle) = *': built' ]]
	grep -aF "$version" "/var/lib/dkms/idle/1.0/$old"/*/module/idle.ko >/dev/null
	grep "stuck/1.0 does not build .* dkms install stuck/1.0 -k $old" /play/upgrade.log
	[[ $(dkms status plain) = *': installed' && $(</play/upgrade.log) != *plain* ]]
	for name in idle stuck plain; do
		dkms remove $name/1.0 --all
	done
}

# The package's first installation has met such a kernel too. DKMS's status for a skip is 77.
dkms_skips_only_kernels_before_5_10() {
	local kernel status

	for kernel in 4.19.0-27-amd64 5.4.0-1-amd64 5.9.16; do
		dkms build "kpool/$version" -k $kernel && status=0 || status=$?
		[ "$status" = 77 ]
	done
	for kernel in 5.10.0-1-amd64 5.14.0-503.el9.x86_64 6.0.0 7.3.8 10.1.0; do
		fails_with 'headers for kernel .* cannot be found' dkms build "kpool/$version" -k $kernel
	done
	rm -r /lib/modules/5.4.0-1-amd64
}

# These are gcc's headers, with a configuration that says otherwise.
kernel_that_clang_built_asks_for_llvm() {
	local advice='built with clang 19, .* LLVM=1, or LLVM=-19'

	cp -rL "$(headers "$old")" /play/clang
	sed -i '/CC_IS_GCC/d; s/^CONFIG_CLANG_VERSION=.*/CONFIG_CLANG_VERSION=190107\nCONFIG_CC_IS_CLANG=y/' \
		/play/clang/include/config/auto.conf
	fails_with "$advice" make KDIR=/play/clang
	fails_with "$advice" make -C /play/clang M=/usr/src/hello-1.0
}

make_install_over_the_package_is_refused() {
	fails_with 'sudo apt purge kpool-dkms' env -C /play/older KDIR="$(headers "$old")" \
		module/install/install.sh install
	diff -r include /usr/include/kpool
}

# The consumer's name sorts before kpool's, so only BUILD_DEPENDS can put it second.
new_kernel_gets_kpool_and_then_its_dkms_consumer() {
	dpkg -i /new-kernel/*.deb
	new=$(cd /lib/modules && echo 6.12.*)
	installed_for "$new"
	[ "$(modinfo -k "$new" -F depends hello)" = kpool ]
}

example_builds_against_the_package() {
	keep_system the_package "$old" hello
	keep_system the_package "$new" hello
	dkms remove hello/1.0 --all
}

# The other kernel's name sorts first, and its symbols have other checksums.
fragment_takes_its_own_kernels_symbols() {
	local other=/var/lib/dkms/kpool/kernel-$old-rt-x86_64

	mkdir "$other"
	sed 's/^0x[0-9a-f]*/0x0badc0de/' "${other/-rt-/-}/Module.symvers" >"$other/Module.symvers"
	build_example hello "$old"
	modprobe --dump-modversions /play/hello/hello.ko | grep kpool >/play/checksums
	[[ $(</play/checksums) != *0badc0de* ]]
	dkms uninstall "kpool/$version" -k "$old"
	fails_with "not built for kernel $old" build_example hello "$old"
	rm -r "$other"
}

purge_leaves_nothing() {
	dpkg --purge kpool-dkms
	nothing_is_left
}

install_honours_destdir_and_install_mod_path() {
	local places=(KDIR="$(headers "$old")" DESTDIR=/play/stage INSTALL_MOD_PATH=/target)

	make install "${places[@]}"
	grep kpool.ko "/play/stage/target/lib/modules/$old/modules.dep"
	ls /play/stage/usr/{include/kpool/kpool.h,share/kpool/kpool.mk,lib/kpool/"$old"/Module.symvers}
	diff -r include /play/stage/usr/include/kpool
	[ -x /play/stage/usr/bin/kpool-sweep ]
	[ -x /play/stage/usr/bin/kpool-wrap ]
	nothing_is_left
	make uninstall "${places[@]}"
	found=$(find /play/stage -name '*kpool*')
	[ -z "$found" ]
}

fragment_gives_the_command_for_a_kernel_without_kpool() {
	make install KDIR="$(headers "$old")"
	fails_with "not built for kernel ${new/+/.}.*make install KDIR=/" build_example hello "$new"
	make -C "$(headers "$new")" M=/play/hello clean
}

examples_build_against_make_install() {
	local example

	make install KDIR="$(headers "$new")"
	keep_system a_clone "$old"
	keep_system a_clone "$new"
	for example in hello cache recipes; do
		build_example $example "$old"
	done
}

package_over_make_install_is_refused() {
	fails_with "make uninstall KDIR=/lib/modules/6" dpkg -i "$deb"
	dpkg --purge kpool-dkms
	diff -r include /usr/include/kpool
}

install_names_a_kernel_left_with_another_release() {
	local module=/lib/modules/$old/updates/kpool.ko

	make install KDIR="$(headers "$new")" 2>&1 | tee /play/install.log
	[[ $(</play/install.log) != *'is still kpool'* ]]
	cp /play/kpool-0.0.0.ko "$module"
	make install KDIR="$(headers "$new")" 2>&1 |
		grep "$module is still kpool 0.0.0, .* make install KDIR=$(headers "$old")"
}

uninstall_keeps_the_headers_until_the_last_kernel() {
	make uninstall KDIR="$(headers "$old")"
	build_example hello "$new"
	make uninstall KDIR="$(headers "$new")"
	nothing_is_left
}

dkms_install_spares_a_source_tree_in_its_way() {
	cp -r /play/origin "/usr/src/kpool-$version"
	fails_with 'is a full source tree' make dkms-install KDIR="$(headers "$new")"
	diff -r /play/origin "/usr/src/kpool-$version"
	rm -r "/usr/src/kpool-$version"
}

# The old kernel's module stands for one from "make install". The new tree's path has a space.
dkms_install_replaces_an_old_version_on_each_kernel() {
	(cd /play/older && module/install/install.sh add-source)
	dkms add kpool/0.0.0
	install -D /play/kpool-0.0.0.ko "/lib/modules/$old/updates/kpool.ko"
	make -C '/play/my kpool' dkms-install KDIR="$(headers "$new")"
	no_trace_of '*kpool*0.0.0*'
	[ ! -e "/lib/modules/$old/updates/kpool.ko" ]
	installed_for "$old"
	installed_for "$new"
	build_example hello "$new"
	dkms unbuild "kpool/$version" -k "$old"
	fails_with "dkms install kpool/$version -k $old" build_example hello "$old"
}

make_install_over_dkms_is_refused() {
	fails_with 'sudo make dkms-install' make install KDIR="$(headers "$new")"
	fails_with 'sudo make dkms-uninstall' make uninstall KDIR="$(headers "$new")"
	[ ! -e "/lib/modules/$new/updates/kpool.ko" ]
	make install KDIR="$(headers "$new")" DESTDIR='/play/other stage'
}

dkms_uninstall_leaves_nothing() {
	make dkms-uninstall
	nothing_is_left
}

# A maintainer adds the submodule, and a user clones the result.
dkms_builds_a_module_with_kpool_as_its_submodule() {
	local git=(git -c protocol.file.allow=always)

	cp -r docs/example/embedded /play
	git -C /play/embedded init -q
	"${git[@]}" -C /play/embedded submodule add file:///play/origin kpool
	commit /play/embedded
	"${git[@]}" clone --recurse-submodules file:///play/embedded /usr/src/embedded-1.0
	dkms install embedded/1.0 -k "$new"
	[ -z "$(modinfo -k "$new" -F depends embedded)" ]
	keep_modules "/play/systems/a_submodule_on_${new%.*}" embedded.sh "$new" embedded
	dkms remove embedded/1.0 --all
	rm -r /usr/src/embedded-1.0
	nothing_is_left
}

clean_restores_the_clone() {
	make clean
	[ -z "$(git status --porcelain --ignored)" ]
}

steps=(
	clone_says_what_to_install_without_headers
	path_that_kbuild_cannot_use_is_named
	package_builds_with_no_lintian_error
	package_upgrades_and_drops_the_old_version
	upgrade_rebuilds_dkms_consumers_and_names_one_that_fails
	dkms_skips_only_kernels_before_5_10
	kernel_that_clang_built_asks_for_llvm
	make_install_over_the_package_is_refused
	new_kernel_gets_kpool_and_then_its_dkms_consumer
	example_builds_against_the_package
	fragment_takes_its_own_kernels_symbols
	purge_leaves_nothing
	install_honours_destdir_and_install_mod_path
	fragment_gives_the_command_for_a_kernel_without_kpool
	examples_build_against_make_install
	package_over_make_install_is_refused
	install_names_a_kernel_left_with_another_release
	uninstall_keeps_the_headers_until_the_last_kernel
	dkms_install_spares_a_source_tree_in_its_way
	dkms_install_replaces_an_old_version_on_each_kernel
	make_install_over_dkms_is_refused
	dkms_uninstall_leaves_nothing
	dkms_builds_a_module_with_kpool_as_its_submodule
	clean_restores_the_clone
)
trap '[ $? = 0 ] || echo "FAIL $step" >&3' EXIT
for step in "${steps[@]}"; do
	echo "== $step, at $SECONDS s"
	"$step"
	echo "PASS $step" >&3
done
