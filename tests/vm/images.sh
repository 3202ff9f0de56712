# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# The cached parts of a guest: its root, and its kernel with some modules. The kernel unpacks archives
# that follow one another into one tree. They are not compressed, which an emulated CPU is slow to undo.

# archive FOLDER [PATH...]
archive() {
	(cd "$1" && find "${@:2}" -print0 | cpio --quiet -0 -o -H newc -R 0:0)
}

# cached NAME FUNCTION ARGUMENT...: print the folder that "FUNCTION FOLDER ARGUMENT..." has filled,
# now or in an earlier run with the same arguments and the same version of this file.
cached() (
	local key folder

	key=$(cat - "${BASH_SOURCE[0]}" /etc/os-release <<<"$*" | cksum)
	folder=$CACHE/$1-${key%% *}
	mkdir -p "$CACHE"
	exec {lock}>"$folder.lock"
	flock "$lock"
	if [[ ! -d $folder ]]; then
		rm -rf "$folder.partial"
		mkdir "$folder.partial"
		"$2" "$folder.partial" "${@:3}" >&2
		rm -rf "$folder.partial/tree"
		mv "$folder.partial" "$folder"
	fi
	echo "$folder"
)

# make_root FOLDER DEBIAN_ARCH UNUSED PACKAGE...: makes root.cpio.
make_root() {
	local tree=$1/tree

	mk/unpack-debian "$CACHE" "$2" "$tree" "${@:4}"
	# What the packages' scripts would have done.
	mkdir -p "$tree"/{dev,proc,root,run,sys,tmp}
	cp "$tree/usr/share/base-passwd/passwd.master" "$tree/etc/passwd"
	cp "$tree/usr/share/base-passwd/group.master" "$tree/etc/group"
	ln -s mawk "$tree/usr/bin/awk"
	# shellcheck disable=SC2086 # Patterns.
	(cd "$tree/usr" && rm -rf $3)
	# The symbols stay. Reading libc's DWARF under emulation would take seconds of every test.
	find "$tree/usr/lib/debug" -name '*.debug' -size +200k -exec llvm-objcopy --strip-debug {} \;
	archive "$tree" >"$1/root.cpio"
}

# make_kernel FOLDER DEBIAN_ARCH META_PACKAGE MODULE...: makes kernel and modules.cpio.
make_kernel() {
	local tree=$1/tree version needed

	mk/unpack-debian --meta "$CACHE" "$2" "$tree" "$3"
	mv "$tree"/boot/vmlinu[xz]-* "$1/kernel"
	version=$(ls "$tree/lib/modules")
	depmod -b "$tree" "$version"
	needed=$(modprobe -C /dev/null -d "$tree" -S "$version" --show-depends -a "${@:4}")
	find "$tree/lib/modules/" -name '*.ko*' |
		grep -vFf <(grep -o '/kernel/[^ ]*' <<<"$needed") | xargs -d '\n' rm
	depmod -b "$tree" "$version"
	find "$tree/usr/lib/modules" -type d -empty -delete
	archive "$tree" usr/lib/modules >"$1/modules.cpio"
}
