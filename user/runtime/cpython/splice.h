/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * CPython's splice rule. From 3.10, a group's anchor is an address in its eval frame. 3.9 has no
 * anchors, so its groups are matched with the eval frames by order.
 */
#pragma once

#include "runtime/splice.h"

bool cpython_splice(struct splice *splice);
