/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells BPF what code a process has. This happens on demand: a process gets its entry after its
 * first cold sample, and a file's table is loaded once a stack has gone through that file.
 */
#pragma once

#include "process/process.h"
#include "source/bpf/program.h"
#include "source/bpf/table_heap.h"

struct unwind_maps {
	struct program *program;
	struct table_heap table_heap;
	u32 last_version;
};

void unwind_maps_init(struct unwind_maps *tables, struct program *program);
void unwind_maps_deinit(struct unwind_maps *tables);

/* Describes the process as it was at a @cold sample, unless that has been overtaken. */
void unwind_maps_install(struct unwind_maps *tables, struct process *process,
			 const struct sample *cold);
void unwind_maps_uninstall(struct unwind_maps *tables, struct process *process);

/* The bytes that the file's table takes in the arena. */
size_t unwind_maps_size(const struct unwind_maps *tables, const struct mapped_file *file);

/* No installed process may map the file. */
void unwind_maps_unload(struct unwind_maps *tables, struct mapped_file *file);
