/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns the JVM's names of a method, its class and its file into a frame's. */
#pragma once

#include "runtime/runtime.h"

/* These are the fetch_code() and finish_code() of struct runtime_type. */
bool hotspot_fetch_code(struct code *code, struct memory memory,
			const struct runtime_sample *sample);
void hotspot_finish_code(const struct runtime *runtime, struct code *code, int root_fd);
