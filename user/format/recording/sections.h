/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts the contents of a recording's chunks into a profile, checking every number in them. */
#pragma once

#include "format/recording/layout.h"

struct section_reader {
	struct profile *profile;
	VEC(u32) ids[NR_TABLES]; /* the profile's, by the file's */
	VEC(u32) depths;	 /* of the profile's stacks */
	VEC(u32) site_threads;	 /* as the file numbers both */
	u64 total_depth;	 /* of the sites */
	u64 total_weight;
	sample_guesses guesses;
	bool has_metadata;
	bool has_end;
	bool is_newer; /* it has a section or a value that we do not know */
};

void section_reader_init(struct section_reader *reader, struct profile *profile);
void section_reader_deinit(struct section_reader *reader);

/* What is wrong is left in @chunk. */
void read_sections(struct section_reader *reader, struct cursor *chunk);
