/* SPDX-License-Identifier: BSD-2-Clause */
/* Records and process events, on their way from a source to the replay. */
#pragma once

#include "process/process.h"

struct batch {
	VEC(u64) records;  /* in order, each after a word that holds its size */
	event_list events; /* all that came before those records, and maybe later ones */
	u64 horizon;	   /* no record of a later batch is older than this */
};

/* @record points to the words of each in turn. The batch must not grow meanwhile. */
#define batch_for_each_record(record, batch)                                     \
	for (const u64 *size_ = (batch)->records.items, *record;                 \
	     size_ && size_ < (batch)->records.items + (batch)->records.count && \
	     (record = size_ + 1);                                               \
	     size_ = record + *size_ / sizeof(u64))

void batch_deinit(struct batch *batch);

/* Appends a copy of @record, rounded down to whole words. */
void batch_add(struct batch *batch, const void *record, size_t size);

/* Adds all of @from to the end of @to, and leaves it empty. */
void batch_move(struct batch *to, struct batch *from);
