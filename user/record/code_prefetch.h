/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Generated code is read from its process, both to check the steps over it and to name it. A busy
 * JVM's samples run through over a thousand pages of it each second, and asking for one at a time
 * would cost more than all the rest of that work. So a batch's pages are copied before its replay.
 */
#pragma once

#include "process/process.h"
#include "source/batch.h"

void prefetch_generated_code(const struct process_table *processes, const struct batch *batch);
