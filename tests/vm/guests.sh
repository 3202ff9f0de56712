# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash disable=SC2034
# The guests, what they hold, and what they run.

# Name, ARCH, the kernel's meta-package less "linux-image-", release, page size, QEMU's CPU, trait.
# identity.sh checks in the guest that the release, the page size and "pauth" are true.
readonly GUESTS='
x86_64-6.1        x86_64   cloud-amd64           6.1   4096   qemu64      -
x86_64-6.12       x86_64   6.12-cloud-amd64      6.12  4096   qemu64      -
arm64-6.1         arm64    cloud-arm64           6.1   4096   neoverse-n1  -
arm64-6.12        arm64    6.12-cloud-arm64      6.12  4096   neoverse-n1  -
arm64-6.12-pauth  arm64    6.12-cloud-arm64      6.12  4096   max,pauth-impdef=on,sve=off,sme=off  pauth
ppc64le-6.12-4k   ppc64le  6.12-powerpc64le      6.12  4096   power9      -
ppc64le-6.12-64k  ppc64le  6.12-powerpc64le-64k  6.12  65536  power9      -
ppc64le-6.1       ppc64le  powerpc64le           6.1   65536  power9      no-btf
'

# The console, and the emulator. VOF stands in for the pseries firmware, which is slow to start.
# With a thread for each x86-64 CPU, QEMU 7.2 can miss that another CPU has patched code. The CPU
# then loops on a breakpoint that is gone, and any tracepoint that is turned on or off can do that.
declare -rA MACHINES=(
	[x86_64]='ttyS0 qemu-system-x86_64 -accel tcg,thread=single'
	[arm64]='ttyAMA0 qemu-system-aarch64 -accel tcg -M virt'
	[ppc64le]='hvc0 qemu-system-ppc64 -accel tcg -M pseries,x-vof=on'
)

readonly GUEST_PACKAGES=(base-passwd bash bsdutils coreutils dash diffutils findutils grep kmod
	libc-bin libc6-dbg mawk mount nodejs openjdk-17-jre-headless procps pypy3 python3 ruby sed
	sqlite3 util-linux)
# What no test uses, as patterns below /usr. Every byte is unpacked by an emulated CPU at each boot.
readonly GUEST_UNUSED=('lib/*/gconv' 'lib/*/ruby/*/enc/trans/'{big5,chinese,gb,korean}'*'
	'lib/*/ruby/*/enc/trans/'{emoji,japanese,utf8_mac}'*' 'lib/ruby/gems/*/gems'
	'lib/ruby/*/'{bundler,irb,rdoc,reline} 'lib/pypy3*/'{distutils,ensurepip,idlelib,lib2to3}
	'lib/pypy3*/'{pydoc_data,test,tkinter,turtledemo} include share/{fonts,javascript,ri}
	'lib/jvm/*/lib/'{ct.sym,server/classes_nocoops.jsa} 'lib/*/perl' share/perl)
# I/O on brd's /dev/ram0 spends CPU time in a module.
readonly GUEST_MODULES=(overlay brd)

readonly GUEST_TESTS='tests/selftests/unwind.sh tests/selftests/in_kernel.sh
	tests/selftests/distribution.sh tests/selftests/names.sh tests/selftests/targets.sh
	tests/selftests/guesses.sh tests/selftests/settings.sh tests/vm/selftests/*.sh
	tests/selftests/events.sh tests/selftests/lines.sh tests/selftests/python.sh
	tests/selftests/registered.sh tests/selftests/jit_frames.sh tests/selftests/ruby.sh
	tests/selftests/pypy.sh tests/selftests/waits.sh:asleep_on,offcpu,stopped,uninterruptible
	tests/selftests/mappings.sh:text_is.+in_place,text_was.+remapped,libraries_in
	tests/selftests/java.sh tests/selftests/java_threads.sh:threads_have,waits,a_thread_at,dump
	tests/selftests/node.sh:work_.+one$,five.+frames$,javascript,an_addon,regular,stacks,reused,dump
	tests/selftests/python_threads.sh tests/selftests/ruby_threads.sh
	tests/selftests/generated.sh:compiled_code,names_
	tests/selftests/dump.sh:a_deadlock,threads_of_every_kind
	tests/selftests/go.sh:goroutines,below,calling_c.exe,calling_c_from,called,halfway,found'
# One case of each thing that depends on the architecture, or on the kernel's verifier.
readonly QUICK_TESTS='tests/selftests/in_kernel.sh:chain.pie,signal_handler,vDSO,recursion
	tests/selftests/unwind.sh:loop_through_a_PLT,sample_in_a_system_call
	tests/selftests/guesses.sh:neither_tables,forced_unwinding,return_probes$,fiber.trampoline
	tests/selftests/distribution.sh tests/selftests/python.sh:sort_that_calls_back
	tests/selftests/ruby.sh:same_stacks_and_lines tests/selftests/generated.sh:compiled_code.anon
	tests/selftests/pypy.sh:c_library_that_calls_back.on,compiled_recursion,native_stacks_and_one_warning
	tests/selftests/java.sh:jni_in_both_directions$,native_stacks_and_one_warning
	tests/selftests/node.sh:an_addon,native_stacks_and_one_warning
	tests/selftests/settings.sh tests/selftests/sampling.sh:a_tight_buffer
	tests/selftests/runtimes.sh:a_later_interpreter,an_early_wait'
readonly NO_BTF_TESTS=tests/vm/no_btf.sh
# These cases need programs that GUEST_PACKAGES does not have, or need a timer that never stalls.
readonly GUEST_OMIT='^(python3_script|ruby_script|xz_with_two_threads|built_with|cxx_exceptions|header_is_clean|all_16384_call_paths)( |$)'

# As many samples as on a real machine, over a time in which an emulated program's start is small.
readonly GUEST_RATE=331 GUEST_TIME_SCALE=3

guest_names() {
	awk 'NF { print $1 }' <<<"$GUESTS"
}

# Sets a variable for each column of that guest's row.
load_guest() {
	read -r guest arch kernel release page_size cpu trait < <(awk -v name="$1" '$1 == name' <<<"$GUESTS")
}
