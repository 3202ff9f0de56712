/* SPDX-License-Identifier: BSD-2-Clause */
/* What has come from the kernel, on its way from one thread to another. */
#pragma once

#include "process/process.h"

struct batch {
	VEC(u64) records;  /* BPF's, in order; each comes after a word that holds its size */
	event_list events; /* every event that came before those records, and maybe later ones */
	u64 horizon;	   /* no record of a later batch is older than this */
};

void batch_deinit(struct batch *batch);

/* Takes the whole words of @record. */
void batch_add(struct batch *batch, const void *record, size_t size);

/* Adds all of @from to the end of @to, and leaves it empty. */
void batch_move(struct batch *to, struct batch *from);
