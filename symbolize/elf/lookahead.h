/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decodes a DEFLATE block ahead of the inflater, at several places at once.
 *
 * A code's position is known only once the code before it is decoded, so a plain decoder spends its
 * time waiting for one table lookup after another. Here, several lanes decode side by side, each
 * from a guessed position. A lane that starts inside a code yields nonsense at first, but soon
 * falls into step with the real codes.
 *
 * A lane notes each sequence that it finds with its position, and a sequence is used only when the
 * inflater has come to exactly that position. So the output never depends on a guess. The inflater
 * itself decodes whatever the lanes have missed, and all that is rare or invalid.
 *
 * Positions are in bits, from the start of the inflater's input buffer.
 */
#pragma once

#include <endian.h>
#include <string.h>

#include "symbolize/elf/huffman.h"

#define NR_LANES 6
#define LANE_LENGTH 256 /* sequences */

/* Up to two literals, and then a match or a third literal. */
struct sequence {
	u32 position;
	u16 distance;
	u8 length; /* 0 if there is no match */
	u8 counts; /* of its bits, and above that of its literals */
	u8 literals[4];
};

struct lookahead {
	u16 literals[1 << LENGTH_BITS];
	u32 lengths[1 << LENGTH_BITS];
	u32 distances[2 << DISTANCE_BITS]; /* the second half is for sequences without a match */
	u32 lane_bits;			   /* between the starts of two lanes */
	u32 next;			   /* the first of @sequences that has not been passed */
	/* Lane after lane. Each ends with one that has only a position. */
	struct sequence sequences[NR_LANES * (LANE_LENGTH + 1)];
};

/* Returns at least the 57 bits of @input that follow @position. It reads eight bytes. */
static inline u64 bits_at(const u8 *input, u32 position)
{
	u64 word;

	memcpy(&word, input + position / 8, sizeof(word));
	return le64toh(word) >> position % 8;
}

void lookahead_init(struct lookahead *ahead);

/* Call these when a block with new codes begins, and when the input buffer is loaded. */
void lookahead_set_codes(struct lookahead *ahead, const struct huffman_tables *tables);
void lookahead_forget(struct lookahead *ahead);

/* Passes the sequences before @position. Returns false if that leaves none, and a scan is due. */
bool lookahead_seek(struct lookahead *ahead, u32 position);

/* Returns how many bytes of input the next scan may cover. */
size_t lookahead_reach(const struct lookahead *ahead);
void lookahead_scan(struct lookahead *ahead, const u8 *input, u32 position);

/*
 * After a seek or a scan, writes out the sequences that follow each other from @position, if there
 * are any, and moves @position past them. The other arguments are as for inflater_run().
 */
u8 *lookahead_emit(struct lookahead *ahead, u32 *position, const u8 *history, u8 *out,
		   const u8 *limit);
