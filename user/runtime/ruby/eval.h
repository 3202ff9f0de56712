/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Ruby's eval function is vm_exec(), which calls vm_exec_core() or compiled code. The second has
 * no name in a stripped file, and from 3.3 neither has the first.
 */
#pragma once

#include "symbolize/binary.h"

/* @function is vm_exec() already, or else rb_iseq_eval(), which ends by calling it. */
bool ruby_find_eval(struct binary *binary, u64 *function, u64 *loop);

bool ruby_is_plumbing(const char *name);
