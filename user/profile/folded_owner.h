/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Parses the process and thread that a line of folded text starts with, and tells what IDs such a
 * thread has. A name can look like anything, so a spelling with IDs is trusted only if every line
 * of the file has it.
 */
#pragma once

#include "profile/profile.h"

/* What the lines so far have in common. Zero it before the first line. */
struct owner_style {
	bool lacks_pids;     /* some first frame is not NAME/PID */
	bool lacks_tids;     /* some second frame is not NAME/TID */
	bool lacks_perf_ids; /* some first frame is not NAME-PID/TID */
	bool has_likely_perf_ids;
};

/* Whether the @length bytes at @text are a number as printf() writes it. If so, sets @number. */
bool folded_number(const char *text, size_t length, u32 *number);

/* Updates @style with a line's first two frames. @second is NULL if it cannot be a thread. */
void owner_style_add(struct owner_style *style, const char *first, const char *second);

/* Whether the second frame of each line is its thread. */
bool owner_style_has_threads(const struct owner_style *style);

/* The first makes a thread of a line's first frame. The second refines it by the second frame. */
struct thread folded_process(const struct owner_style *style, struct profile *profile,
			     const char *first);
struct thread folded_thread(struct profile *profile, struct thread process, const char *second);

/* The PID that @thread has, or else that its name ends with as NAME-PID; or 0. */
u32 folded_likely_pid(const struct profile *profile, const struct thread *thread);

/*
 * Whether the name ends in "/0". That stays in the name, since a PID of 0 means that there is none.
 */
bool folded_has_pid_0(const struct profile *profile, const struct thread *thread);

/* Whether the thread's "NAME-PID/TID" could also be our "NAME/PID", for a name like "worker-1". */
bool folded_tid_may_be_pid(const struct thread *thread);
