/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns what the walker knows of a JavaScript function into its frame. */
#pragma once

#include "runtime/registry.h"

/* These are the fetch_code() and line_at() of struct runtime_type. */
bool v8_fetch_code(struct code *code, struct memory memory, const struct runtime_sample *sample);
u32 v8_line_at(const struct runtime *runtime, const struct code *code, u32 position);
