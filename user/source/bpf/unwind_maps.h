/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells BPF what code a process has. This happens on demand: a process gets its entry after its
 * first cold sample, and a file's table is loaded once a stack has gone through that file.
 */
#pragma once

#include "process/process.h"
#include "source/bpf/mmap_filter.h"
#include "source/bpf/table_heap.h"

struct unwind_maps {
	struct program *program;
	const struct mmap_filter *mmap_filter;
	struct table_heap table_heap;
	u32 last_version;
	/* By the remainder of a process's ID. The ring reader's thread uses these too. */
	struct pid_slot {
		u64 remap_time;	  /* when one of those processes last mapped a file */
		u32 nr_installed; /* how many of them may be in the processes map */
	} pid_slots[4096];
};

void unwind_maps_init(struct unwind_maps *maps, struct program *program,
		      const struct mmap_filter *mmap_filter);
void unwind_maps_deinit(struct unwind_maps *maps);

/*
 * Describes the process as it was at a @cold sample, unless it has mapped a file since. The entry,
 * and the tables that it refers to, go when their attachments are invalidated.
 */
void unwind_maps_install(struct unwind_maps *maps, struct process *process,
			 const struct sample *cold);

/* Sends the next sample of @pid down the cold path, because it mapped a file at @time. */
void unwind_maps_note_remap(struct unwind_maps *maps, u32 pid, u64 time);
