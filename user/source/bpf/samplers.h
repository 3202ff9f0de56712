/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps the samplers loaded with the code of the runtimes that have been met, and of no others,
 * since the verifier's time grows with a program's size. Each program is loaded on a thread of its
 * own. Until a new instance is in place, the old one goes on: the new runtime's frames show as
 * [eval], and its generated code takes the cold path.
 */
#pragma once

#include "source/bpf/program.h"

struct samplers {
	struct program *program;
	u32 chosen; /* the runtimes whose frames are read, as a bit for each enum runtime_kind */
	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	u32 met;
	bool is_late; /* sampling may have begun */
	bool is_stopping;
	u32 nr_threads;
	struct sampler {
		struct samplers *all;
		const struct sampler_site *site;
		u32 kinds; /* those whose code belongs in this program */
		pthread_t thread;
		u32 loaded; /* those that the last load was for; ~0 before the first has ended */
		int result; /* of the first load that failed */
	} each[MAX_SAMPLER_SITES];
};

void samplers_init(struct samplers *samplers, struct program *program,
		   const struct record_options *options);
void samplers_deinit(struct samplers *samplers);

/* Notes that a target has the runtime @kind, and returns at once. Any thread may call it. */
void samplers_meet(struct samplers *samplers, enum runtime_kind kind);

/* Starts to load the samplers for what has been met so far, unless that has been done. */
int samplers_start(struct samplers *samplers, struct error *error);

/* Waits until every program is in place with all that has been met. */
int samplers_wait(struct samplers *samplers, struct error *error);
