/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds Ruby's eval function, vm_exec(), and the interpreter loop that it calls, vm_exec_core(). A
 * stripped file has no symbol for vm_exec_core(), and from 3.3 none for vm_exec() either.
 */
#pragma once

#include "symbolize/binary.h"

/*
 * Implements find_eval of struct runtime_type. On entry, @function is either vm_exec() or
 * rb_iseq_eval(), which ends by calling vm_exec().
 */
bool ruby_find_eval(struct binary *binary, u64 *function, u64 *loop);

/* Returns whether the native function @name only gets from one Ruby call to the next. */
bool ruby_is_plumbing(const char *name);
