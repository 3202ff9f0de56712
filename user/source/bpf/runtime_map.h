/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells BPF which runtimes a process has. Unlike native frames, interpreted frames have no cold
 * path, so whichever thread sees a runtime mapped does this at once, before any sample needs it.
 */
#pragma once

#include "base/intern.h"
#include "process/process.h"
#include "source/bpf/inspector.h"
#include "source/bpf/samplers.h"

struct runtime_map {
	struct program *program;
	struct samplers *samplers;
	struct inspector inspector;
	pthread_mutex_t lock;
	struct intern_table layouts;
};

void runtime_map_init(struct runtime_map *map, struct samplers *samplers);
void runtime_map_deinit(struct runtime_map *map);

/*
 * Tells the samplers of the mapping's runtime, if any. Returns false, and adds no entry, unless
 * that runtime's frames can be read.
 */
bool runtime_map_add(struct runtime_map *map, u32 pid, const struct mapping *mapping);

/*
 * Adds all of the process's runtimes. If it has none, drops those that were mapped before @time.
 * After an exec that can wait for a sample, since the frames of a runtime that has gone are
 * ignored.
 */
void runtime_map_update(struct runtime_map *map, const struct process *process, u64 time);

/* Drops the entry of a process whose main thread ended at @time, so that it displaces no other. */
void runtime_map_note_exit(struct runtime_map *map, u32 pid, u64 time);
