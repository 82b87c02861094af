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

# keep_system WAY RELEASE: keep the kernel, depmod's index, kpool and its consumers, for a boot.
keep_system() {
	local system=/play/systems/$1_on_${2%.*}

	build_example wordcount "$2"
	build_watched "$2"
	install -Dm644 -t "/lib/modules/$2/extra" /play/wordcount/wordcount.ko /play/watched/watched.ko
	depmod "$2"
	mkdir -p "$system"
	cp "/boot/vmlinuz-$2" "$system/image"
	cp --parents "/lib/modules/$2/modules.dep" "$(modinfo -nk "$2" kpool)" \
		"$(modinfo -nk "$2" wordcount)" "$(modinfo -nk "$2" watched)" "$system"
	cp "$(command -v kpool-sweep)" "$system"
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

clone_says_what_to_install_without_headers() {
	git -C /play/origin init -q
	git -C /play/origin add .
	git -C /play/origin -c user.name=kpool -c user.email=kpool@example.org commit -qm Snapshot
	git clone -q file:///play/origin /play/kpool
	cd /play/kpool
	fails_with 'apt install .*linux-headers-' make KDIR=/nowhere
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
	dpkg -i /play/older/.build/kpool-dkms_0.0.0_all.deb
	[ "$(modinfo -k "$old" -F version kpool)" = 0.0.0 ]
	dpkg -i "$deb"
	installed_for "$old"
	no_trace_of '*kpool*0.0.0*'
	[ ! -e /var/lib/dkms/kpool/0.0.0 ]
}

# The consumer's name sorts before kpool's, so only BUILD_DEPENDS can put it second.
new_kernel_gets_kpool_and_then_its_dkms_consumer() {
	cp -r /usr/share/doc/kpool-dkms/docs/example/hello /usr/src/hello-1.0
	dkms install hello/1.0 -k "$old"
	dpkg -i /new-kernel/*.deb
	new=$(cd /lib/modules && echo 6.12.*)
	installed_for "$new"
	[ "$(modinfo -k "$new" -F depends hello)" = kpool ]
	dkms remove hello/1.0 --all
}

example_builds_against_the_package() {
	keep_system the_package "$old"
	keep_system the_package "$new"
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

dkms_install_replaces_an_old_version_and_can_be_undone() {
	(cd /play/older && module/install/install.sh add-source)
	dkms add kpool/0.0.0
	make dkms-install KDIR="$(headers "$new")"
	no_trace_of '*kpool*0.0.0*'
	installed_for "$new"
	build_example hello "$new"
	fails_with "dkms install kpool/$version -k $old" build_example hello "$old"
	make dkms-uninstall
	nothing_is_left
}

clean_restores_the_clone() {
	make clean
	[ -z "$(git status --porcelain --ignored)" ]
}

trap '[ $? = 0 ] || echo "FAIL $step" >&3' EXIT
for step in clone_says_what_to_install_without_headers package_builds_with_no_lintian_error \
	package_upgrades_and_drops_the_old_version new_kernel_gets_kpool_and_then_its_dkms_consumer \
	example_builds_against_the_package purge_leaves_nothing \
	install_honours_destdir_and_install_mod_path \
	fragment_gives_the_command_for_a_kernel_without_kpool examples_build_against_make_install \
	uninstall_keeps_the_headers_until_the_last_kernel dkms_install_spares_a_source_tree_in_its_way \
	dkms_install_replaces_an_old_version_and_can_be_undone clean_restores_the_clone; do
	echo "== $step"
	"$step"
	echo "PASS $step" >&3
done
