/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where CPython's frames go in the native stack. From 3.10, a group's anchor is an address in its
 * eval frame. 3.9 has no anchors, and one group for each eval frame, in order.
 */
#pragma once

#include "runtime/splice.h"

bool cpython_splice(struct splice *splice);
