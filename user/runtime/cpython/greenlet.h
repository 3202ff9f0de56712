/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds where the stack of a Python greenlet ends. All greenlets of a thread run on its one C
 * stack, and a switch copies their parts of it in and out. So beyond a greenlet's first frame lie
 * whatever bytes the others have left, which may well unwind as callers.
 */
#pragma once

#include "record/symbolizer.h"
#include "record/walk.h"

/*
 * Cuts @walk at the first frame of the running greenlet, if it is in one. If interpreters are read,
 * the registry of @process must be current.
 *
 * Returns false amid a switch, when the stack and the interpreter's frames may be those of
 * different greenlets. Only the frames of the switch are then kept.
 */
bool greenlet_cut_walk(struct walk *walk, struct symbolizer *symbolizer, struct process *process,
		       const struct sample *sample);
