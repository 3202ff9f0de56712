/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts the contents of a recording's chunks into a profile, checking every number in them. */
#pragma once

#include "format/input.h"
#include "format/recording/layout.h"

struct section_reader {
	const struct input *input; /* for its version and its needs */
	struct profile *profile;
	VEC(u32) ids[NR_TABLES]; /* by row of the file: its row in the profile */
	VEC(u32) depths;	 /* by stack of the profile */
	VEC(u32) site_threads;	 /* each site's thread, both by the file's numbers */
	u64 total_depth;	 /* the frames of all sites together */
	u64 sums[MAX_VALUES];
	u32 nr_values;
	sample_guesses guesses;
	bool has_metadata;
	bool has_end;
	bool is_newer; /* the file has a section or an enum value that we do not know */
};

void section_reader_init(struct section_reader *reader, const struct input *input,
			 struct profile *profile);
void section_reader_deinit(struct section_reader *reader);

/* Reads all sections of @chunk. An error is left in the cursor. */
void read_sections(struct section_reader *reader, struct cursor *chunk);
