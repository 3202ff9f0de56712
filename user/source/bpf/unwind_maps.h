/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells BPF what code a process has. This happens on demand: a process gets its entry after its
 * first cold sample, and a file's table is loaded once a stack has gone through that file.
 */
#pragma once

#include "process/process.h"
#include "source/bpf/table_heap.h"
#include "source/bpf/program.h"

struct tables {
	struct program *program;
	struct arena arena;
	u32 last_version;
};

void tables_init(struct tables *tables, struct program *program);
void tables_deinit(struct tables *tables);

/* Describes the process as it was at a @cold sample, unless that has been overtaken. */
void tables_install(struct tables *tables, struct process *process, const struct sample *cold);
void tables_uninstall(struct tables *tables, struct process *process);

/* The bytes that the file's table takes in the arena. */
size_t tables_size(const struct tables *tables, const struct mapped_file *file);

/* No installed process may map the file. */
void tables_unload(struct tables *tables, struct mapped_file *file);
