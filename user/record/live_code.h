/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A process's machine code, for inferring unwind rules. It comes from the mapped file if there is
 * one, and otherwise from the process's memory. Generated code changes, so a page of it is read
 * again when a later sample needs it. Once the process has gone, the last copy serves.
 */
#pragma once

#include "process/process.h"
#include "symbolize/unwind/infer_rule.h"

/* The code of @process as at @time or later, and what has been inferred from it in @mode. */
struct inference *live_code_at(struct process *process, u64 time, enum inference_mode mode);

/* Whether a sample at @time may have run other code at @address than has been read there. */
bool live_code_is_unsettled(struct process *process, u64 time, u64 address);
