/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where Ruby's frames go in the native stack. There is one group for each eval frame, from the root
 * on. A group is made before its eval frame, and ends before it. The anchor is an address anywhere
 * in the stack, which only shows that the frames are this stack's.
 */
#pragma once

#include "runtime/splice.h"

bool ruby_splice(struct splice *splice);
