/* SPDX-License-Identifier: BSD-2-Clause */
/* The .bpfprof file, as docs/reference/recording-format.md describes it. */
#pragma once

#include <libdeflate.h>

#include "profile/schema.h"

#define RECORDING_MAGIC \
	"\x89"          \
	"BPFPROF"
#define RECORDING_MAGIC_SIZE 8
#define RECORDING_VERSION 2

#define MAX_CHUNK_SIZE (16 * MiB) /* stored or unpacked */
#define MAX_SAMPLES_PER_SECTION 65536

/* The fields are little-endian, like every machine that the profiler runs on. */
struct chunk_header {
	u32 stored_size;
	u32 size;
	u32 checksum;	     /* of the stored bytes */
	u32 header_checksum; /* of the fields above, so that damage is not taken for a cut */
};

/* The type of the section that adds rows to each table. Types up to 15 are kept for tables. */
static const u8 table_sections[NR_TABLES] = {
	[TABLE_STRINGS] = 0, [TABLE_MODULES] = 1, [TABLE_FRAMES] = 2, [TABLE_STACKS] = 3,
	[TABLE_THREADS] = 4, [TABLE_SITES] = 5,	  [TABLE_LABELS] = 6,
};

enum section {
	SECTION_METADATA = 16,
	SECTION_STATS,
	SECTION_NEW_NAMES,
	SECTION_SAMPLES,
	SECTION_END,
	/* A reader skips a section from this type up if it does not know the type. */
	FIRST_OPTIONAL_SECTION = 64,
	SECTION_MEMORY = FIRST_OPTIONAL_SECTION,
	SECTION_THREAD_NAME,
};

#define FLAG_RESUMED 1

/* The columns of a samples section. */
enum sample_column {
	COLUMN_SITES,
	COLUMN_TIMES,
	COLUMN_WEIGHTS,
	COLUMN_SPANS,
	COLUMN_FLAGS,
	/* Each value after the weight follows, in column COLUMN_FLAGS plus its index. */
	NR_SAMPLE_COLUMNS = COLUMN_FLAGS + MAX_VALUES,
};

/*
 * The writer and the reader both predict a sample from its thread's previous sample. Only the
 * difference is stored.
 */
struct sample_guess {
	u64 time;
	u64 weight;
	u32 fiber; /* only in version 1 */
};

typedef VEC(struct sample_guess) sample_guesses;

static inline struct sample_guess *guess_for(sample_guesses *guesses, u32 thread)
{
	while (guesses->count <= thread)
		vec_push(guesses, (struct sample_guess){ .weight = 1 });
	return &guesses->items[thread];
}

static inline void guess_next(struct sample_guess *guess, const struct timed_sample *sample,
			      const struct metadata *metadata)
{
	guess->time = sample->time + (sample->span ?: metadata->period / 1000);
	if (!sample->span)
		guess->weight = sample->values[WEIGHT];
}

static inline u32 header_checksum(const struct chunk_header *header)
{
	return libdeflate_crc32(0, header, offsetof(struct chunk_header, header_checksum));
}
