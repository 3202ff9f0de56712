/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Ruby's splice rule. Groups are matched with eval frames one to one, starting at the root. Ruby
 * pushes a group's first control frame before it calls vm_exec(), and pops that frame before
 * vm_exec() returns, so the counts can differ by one. The anchor is ec->tag, which may be anywhere
 * in the native stack. It only confirms that the Ruby frames belong to this stack.
 */
#pragma once

#include "runtime/splice.h"

bool ruby_splice(struct splice *splice);
