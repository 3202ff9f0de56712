/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks the steps of a native walk that no table vouches for, against the machine code.
 *
 *   A return address in a file must follow a call. Otherwise the stack is cut there.
 *   A frame pointer must be the frame's own. If it may be some caller's, frames may have been
 *   skipped, and a STEP_MISSING frame is put in their place.
 *   A rule that was learned for generated code must still follow from that code.
 *
 * The same evidence finds the root of a coroutine: a function that was never called.
 */
#pragma once

#include "record/generated_rule.h"
#include "record/learner.h"

/* @walk is that of @learner's sample, and has been through walk_verify(). */
void check_steps(struct walk *walk, struct learner *learner);

/* For the cold path, which can try several steps from the first of @frames to the second. */
bool is_guess_confirmed(struct learner *learner, const struct native_frame frames[2]);
bool is_step_credible(struct learner *learner, const struct native_frame frames[2],
		      enum rule_source source);
