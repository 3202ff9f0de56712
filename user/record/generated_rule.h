/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the candidates for the unwind rule of a frame in generated code. */
#pragma once

#include "process/process.h"
#include "process/walk.h"

/* Most reliable first. See enum inference_mode for what the last two assume. */
enum rule_source {
	RULE_INFERRED,
	RULE_PUBLISHED, /* by the compiler, whose tables are often right only at calls */
	RULE_ASSUMING_TAIL_CALLS,
	RULE_ASSUMING_SWITCHES, /* it may be another function's, and so skip a caller */
	NR_RULE_SOURCES,
};

/* Sets @rule, with UNWIND_LEARNED, for @frame of a sample at @time, or returns false. */
bool find_generated_rule(struct process *process, u64 time, const struct native_frame *frame,
			 enum rule_source source, struct unwind_rule *rule);

/* Whether a frame that has made a call can have @rule: it must have saved its return address. */
bool rule_fits_caller(const struct unwind_rule *rule);
