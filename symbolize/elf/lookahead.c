// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/lookahead.h"

#define NR_LEADING_LITERALS 2
#define MAX_LENGTH 32 /* of a match in a sequence; this many bytes are always copied */
#define USUAL_SEQUENCE_BITS 20

/*
 * The parts of an entry of @literals and @lengths. The lowest bytes of a sequence's entries add up
 * to its @counts. An entry of @literals is 0 for any other code, so that it consumes nothing.
 */
#define BITS_MASK 0x3f
#define COUNT_SHIFT 6
#define LITERAL_SHIFT 8
#define LENGTH_SHIFT 16
#define NO_MATCH (1U << DISTANCE_BITS << LENGTH_SHIFT) /* selects the second half of @distances */

/*
 * A match that overlaps itself is left to the inflater. So is any code that the lanes cannot
 * decode, by being made to look like such a match: it gets UNUSABLE_LENGTH and NO_DISTANCE, or the
 * distance 0. NO_DISTANCE also serves literals, whose needless copy must not wait for recent
 * stores.
 */
#define UNUSABLE_LENGTH 255
#define NO_DISTANCE 254
#define UNUSABLE (UNUSABLE_LENGTH << LENGTH_SHIFT | NO_MATCH)

#define for_each_lane(lane) _Pragma("GCC unroll 8") for (size_t lane = 0; lane < NR_LANES; lane++)

/* Keeps the compiler from merging the stores of two steps, for which it lacks the registers. */
#define end_step() __atomic_signal_fence(__ATOMIC_SEQ_CST)

void lookahead_init(struct lookahead *ahead)
{
	ahead->lane_bits = LANE_LENGTH * USUAL_SEQUENCE_BITS;
	for (u32 i = 0; i < 1U << DISTANCE_BITS; i++)
		ahead->distances[1U << DISTANCE_BITS | i] = NO_DISTANCE << VALUE_SHIFT;
	lookahead_forget(ahead);
}

void lookahead_forget(struct lookahead *ahead)
{
	ahead->next = ARRAY_SIZE(ahead->sequences);
}

/* @index has the extra bits of a length too, if they fit. A lane must move on even at bad codes. */
static u32 match_entry(u32 entry, u32 index)
{
	u32 bits = (u8)entry, length = entry_value(entry, index);

	if ((entry & (IS_SUBTABLE | IS_END | IS_INVALID)) || bits > LENGTH_BITS ||
	    length > MAX_LENGTH)
		return (bits ?: 1) | UNUSABLE;
	return bits | length << LENGTH_SHIFT;
}

void lookahead_set_codes(struct lookahead *restrict ahead,
			 const struct huffman_tables *restrict tables)
{
	/* This loop is written for the vectorizer. The next one corrects the few rarer entries. */
	for (u32 i = 0; i < 1U << LENGTH_BITS; i++) {
		u32 entry = tables->lengths[i], bits = (u8)entry, value = entry >> VALUE_SHIFT;
		u32 literal = bits | 1U << COUNT_SHIFT | value << LITERAL_SHIFT;
		u32 if_literal = -((entry & IS_LITERAL) != 0);
		u32 if_plain = -((u8)(entry >> CODE_BITS_SHIFT) == bits) & -(value <= MAX_LENGTH);

		ahead->literals[i] = literal & if_literal;
		ahead->lengths[i] = ((literal | NO_MATCH) & if_literal) |
				    ((bits | value << LENGTH_SHIFT) & if_plain);
	}
	for (u32 i = 0; i < 1U << LENGTH_BITS; i++)
		if (!ahead->lengths[i])
			ahead->lengths[i] = match_entry(tables->lengths[i], i);
	for (u32 i = 0; i < 1U << DISTANCE_BITS; i++)
		ahead->distances[i] = tables->distances[i] & IS_SUBTABLE ? 0 : tables->distances[i];
	lookahead_forget(ahead);
}

bool lookahead_seek(struct lookahead *ahead, u32 position)
{
	u32 next = ahead->next;

	while (next < ARRAY_SIZE(ahead->sequences) && ahead->sequences[next].position < position)
		next++;
	ahead->next = next;
	return next < ARRAY_SIZE(ahead->sequences);
}

size_t lookahead_reach(const struct lookahead *ahead)
{
	return ((NR_LANES - 1) * ahead->lane_bits + LANE_LENGTH * BITS_MASK) / 8 + 2 * sizeof(u64);
}

static inline struct sequence *in_lane(struct sequence *first, size_t lane)
{
	return first + lane * (LANE_LENGTH + 1);
}

/*
 * Decodes one sequence in each lane, without a branch. Each step is done for all lanes before the
 * next, so that their lookups overlap. A usable sequence has at most 54 bits.
 */
static inline void scan_row(struct lookahead *ahead, const u8 *input, struct sequence *row)
{
	u64 words[NR_LANES];
	u32 sums[NR_LANES] = {};

	for_each_lane(lane)
		words[lane] = bits_at(input, in_lane(row, lane)->position);
#pragma GCC unroll 2
	for (size_t i = 0; i < NR_LEADING_LITERALS; i++) {
		for_each_lane(lane) {
			u32 entry = ahead->literals[low_bits(words[lane], LENGTH_BITS)];

			words[lane] >>= entry & BITS_MASK;
			sums[lane] += (u8)entry;
			in_lane(row, lane)->literals[i] = entry >> LITERAL_SHIFT;
		}
		end_step();
	}
	for_each_lane(lane) {
		u32 entry = ahead->lengths[low_bits(words[lane], LENGTH_BITS)];

		words[lane] >>= entry & BITS_MASK;
		sums[lane] += entry;
		in_lane(row, lane)->literals[NR_LEADING_LITERALS] = entry >> LITERAL_SHIFT;
		in_lane(row, lane)->length = entry >> LENGTH_SHIFT;
	}
	end_step();
	for_each_lane(lane) {
		struct sequence *sequence = in_lane(row, lane);
		u32 entry = ahead->distances[low_bits(words[lane], DISTANCE_BITS) |
					     (sums[lane] & NO_MATCH) >> LENGTH_SHIFT];
		u32 counts = sums[lane] + entry;

		sequence->distance = entry_value(entry, words[lane]);
		sequence->counts = counts;
		sequence[1].position = sequence->position + (counts & BITS_MASK);
	}
}

void lookahead_scan(struct lookahead *ahead, const u8 *input, u32 position)
{
	struct sequence *row = ahead->sequences;
	u32 total_bits = 0;

	for (size_t lane = 0; lane < NR_LANES; lane++)
		in_lane(row, lane)->position = position + lane * ahead->lane_bits;
	for (; row < ahead->sequences + LANE_LENGTH; row++)
		scan_row(ahead, input, row);
	for (size_t lane = 0; lane < NR_LANES; lane++) {
		struct sequence *end = in_lane(row, lane);

		*end = (struct sequence){ end->position, .length = UNUSABLE_LENGTH };
		total_bits += end->position - end[-LANE_LENGTH].position;
	}
	/* It is cheaper for the lanes to overlap a little than to leave gaps. */
	ahead->lane_bits = total_bits / NR_LANES * 15 / 16;
	ahead->next = 0;
}

/* This is memmove(), in a form that compilers inline. */
static inline void move_match(u8 *to, const u8 *from)
{
	u8 low[MAX_LENGTH / 2], high[MAX_LENGTH / 2];

	memcpy(low, from, sizeof(low));
	memcpy(high, from + sizeof(low), sizeof(high));
	memcpy(to, low, sizeof(low));
	memcpy(to + sizeof(low), high, sizeof(high));
}

u8 *lookahead_emit(struct lookahead *ahead, u32 *position, const u8 *history, u8 *out,
		   const u8 *limit)
{
	const struct sequence *sequence = &ahead->sequences[ahead->next];

	if (sequence->position != *position)
		return out;
	for (; out < limit; sequence++) {
		size_t distance = sequence->distance, length = sequence->length;
		u8 *match = out + (sequence->counts >> COUNT_SHIFT);

		if (distance < length || distance > (size_t)(match - history))
			break;
		memcpy(out, sequence->literals, sizeof(sequence->literals));
		move_match(match, match - distance);
		out = match + length;
	}
	ahead->next = sequence - ahead->sequences;
	*position = sequence->position;
	return out;
}
