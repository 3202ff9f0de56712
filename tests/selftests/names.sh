#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Where names come from. unwind.sh covers those of .symtab, the vDSO and the kernel.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bpfprof.sh"

# Prints what a function of libwork.so is called once the library is stripped.
stripped_name() {
	sed -n "s/^0*\\([0-9a-f]*\\) t $1\$/libwork-stripped\\\\.so\\\\+0x\\1/p" \
		"$PROGRAMS/libwork.symbols"
}

exported_function_of_a_stripped_program() {
	local unnamed='chain-dynsym\+0x[0-9a-f]+'

	profile chain-dynsym 300
	expect_nearly_all "$MAIN;$unnamed;$unnamed;$unnamed(;|\$)"
}

static_functions_of_a_stripped_library_are_named_by_their_start() {
	profile dlopen 700 "$PROGRAMS/libwork-stripped.so"
	expect_none library_nothing
	drop_stacks ";main;$SPIN"
	expect_share 95 100 "$MAIN;library_work;$(stripped_name hidden_work);$(stripped_name spin)(;|\$)"
}

static_function_of_libc_from_its_debug_file() {
	[[ -d /usr/lib/debug/.build-id ]] || skip 'libc6-dbg is not installed'
	profile threads 300 1
	expect_nearly_all ";start_thread;worker;$SPIN"
}

# Its symbol has no size, its unwind entry starts a byte early, and its system call ends it.
signal_trampoline() {
	[[ -d /usr/lib/debug/.build-id ]] || skip 'libc6-dbg is not installed'
	profile signals 200
	keep_stacks ';raise;'
	expect_some ';__restore_rt;handler(;|$)'
	expect_some ';__restore_rt;.*rt_sigreturn_\[k\]'
	expect_none '\+0x'
}

no_symbol_versions() {
	profile chain 100
	expect_none '@GLIBC'
}

separator_in_a_process_name() {
	cp "$PROGRAMS/chain" $'a b;c\td'
	record -- ./$'a b;c\td' "$(ms 300)"
	expect_nearly_all "^a b:c\\?d;(_start|$ENTRY);"
}

check exported_function_of_a_stripped_program
check static_functions_of_a_stripped_library_are_named_by_their_start
check static_function_of_libc_from_its_debug_file
# Elsewhere the trampoline is the kernel's.
check_unless "$NOT_X86_64" signal_trampoline
check no_symbol_versions
check separator_in_a_process_name
finish
