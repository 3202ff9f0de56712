/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Text that a process has copied to other memory at the same address, mostly to get huge pages. The
 * kernel then reports anonymous memory, or a file in hugetlbfs, where the program's code still is.
 *
 * A file's mapping that such memory may have displaced is a candidate. It is put back among the
 * process's mappings once the memory is seen to hold the file's code, since a JIT compiler can also
 * be given the addresses of a library that was unloaded.
 */
#pragma once

#include "process/mapping.h"

struct displaced_text {
	struct mapping original;
	u64 deadline;	 /* until then, the copy may be made at any moment */
	u64 check_time;	 /* when the memory was last compared with the file */
	bool is_program; /* not a library, which could have been unloaded */
};

typedef VEC(struct displaced_text) displaced_list;

/* Notes the candidates that @added is about to replace in @mappings. */
void displaced_note(displaced_list *list, const mapping_list *mappings,
		    const struct mapping *added);

/* Finds the candidates of a process whose @mappings have just been read through the thread @tid. */
void displaced_find(displaced_list *list, const mapping_list *mappings, struct file_table *files,
		    u32 tid, const struct task_stat *stat);

/*
 * Brings @mappings up to date for a sample at @time: puts back or drops each candidate, unless its
 * memory is still to be filled. True if any was put back.
 */
bool displaced_settle(displaced_list *list, mapping_list *mappings, u32 pid, u64 time);

/* Whether a copy seems to be under way, so that the mappings are about to change. */
bool displaced_is_imminent(const displaced_list *list);

void displaced_copy(displaced_list *list, const displaced_list *from);
void displaced_deinit(displaced_list *list);
