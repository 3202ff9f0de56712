/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks the steps of a native walk that no table vouches for, against the machine code.
 *
 *   A return address in a file must follow a call. Otherwise the stack is cut there.
 *   A frame pointer must be the frame's own. If it may be some caller's, frames may have been
 *   skipped, and a STEP_MISSING frame is put in their place.
 *
 * The same evidence finds the root of a coroutine: a function that was never called.
 */
#pragma once

#include "process/walk.h"
#include "record/live_code.h"

/* @walk is that of @sample, and has been through walk_verify(). */
void check_steps(struct walk *walk, struct process *process, const struct sample *sample);
