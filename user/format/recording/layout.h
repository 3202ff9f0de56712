/* SPDX-License-Identifier: BSD-2-Clause */
/* The .bpfprof file, as docs/recording.md describes it. */
#pragma once

#include <zlib.h>

#include "profile/schema.h"

#define RECORDING_MAGIC \
	"\x89"          \
	"BPFPROF"
#define RECORDING_MAGIC_SIZE 8
#define RECORDING_VERSION 1

#define MAX_CHUNK_SIZE (16 * MiB) /* stored or unpacked */
#define MAX_SAMPLES_PER_SECTION 65536

/* Little-endian, like all that the profiler runs on. */
struct chunk_header {
	u32 stored_size;
	u32 size;
	u32 checksum;	     /* of the stored bytes */
	u32 header_checksum; /* of the other three, so that damage is not taken for a cut */
};

/* A table's section has its number in enum table. */
enum section {
	SECTION_METADATA = 16,
	SECTION_STATS,
	SECTION_NEW_NAMES,
	SECTION_SAMPLES,
	SECTION_END,
	/* A reader that does not know one of these may skip it. */
	FIRST_OPTIONAL_SECTION = 64,
	SECTION_MEMORY = FIRST_OPTIONAL_SECTION,
};

/* Those of a samples section. */
enum sample_column {
	COLUMN_SITES,
	COLUMN_TIMES,
	COLUMN_WEIGHTS,
	COLUMN_SPANS,
	COLUMN_FIBERS,
	COLUMN_COUNTS, /* a file may lack this one */
	NR_SAMPLE_COLUMNS,
};

/* The writer and the reader both guess each sample from its thread's last, and store the miss. */
struct sample_guess {
	u64 time;
	u64 weight;
	u32 fiber;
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
	*guess = (struct sample_guess){ sample->time + (sample->span ?: metadata->period / 1000),
					sample->span ? guess->weight : sample->weight,
					sample->fiber };
}

static inline u32 header_checksum(const struct chunk_header *header)
{
	return crc32(0, (const Bytef *)header, offsetof(struct chunk_header, header_checksum));
}
