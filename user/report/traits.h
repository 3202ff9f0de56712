/* SPDX-License-Identifier: BSD-2-Clause */
/* What a table needs to know of a label of a call tree, to lead its reader to the right row. */
#pragma once

#include "profile/state.h"
#include "report/call_tree.h"

/* How likely a function is to be the reader's own code, from the least. Paths and names decide. */
enum ownership {
	OWNED_BY_NOBODY, /* the kernel, a process, or a mark such as [truncated] */
	OWNED_BY_SYSTEM, /* the C library, a language's support code, or a built-in method */
	OWNED_BY_NATIVE_LIBRARY,
	OWNED_BY_PROGRAM,
	OWNED_BY_SCRIPT_LIBRARY,
	OWNED_BY_SCRIPT,
};

struct traits {
	enum frame_kind kind; /* NR_FRAME_KINDS for a process or a thread */
	enum ownership ownership;
	enum thread_state state; /* that it stands for, if it is a FRAME_STATE */
	bool is_interpreted;
	bool is_plumbing;	 /* of a runtime, in a tidy view */
	bool is_runtime;	 /* native code in a runtime's own file, in a tidy view */
	bool enters_system_call; /* for a FRAME_KERNEL */
	bool is_library;	 /* it stands for unnamed frames, as "[libz.so.1]" does */
	bool is_internal;	 /* by its name, nothing that a program would call itself */
	bool lacks_module;
};

/* By label of @tree, which was made from @profile and @view. The caller frees the array. */
struct traits *find_traits(const struct call_tree *tree, const struct profile *profile,
			   const struct view *view);
