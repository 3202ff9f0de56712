// SPDX-License-Identifier: BSD-2-Clause
/*
 * Instructions are decoded by each architecture's reference.h. arch_data_base() takes the first
 * eight bytes of a function, and returns the base from which the code addresses its data, or 0.
 * arch_refers_to() reads ARCH_REFERENCE_SIZE bytes of code, and returns whether they load the
 * target address into a register. arch_may_refer_to() can rule that out for a whole stretch.
 */
#include "symbolize/string_users.h"

#include "base/alloc.h"
#include "frame.h"
#include "reference.h"

#define CHUNK_SIZE (64UL << 10)
#define STRETCH_SIZE 256 /* divides CHUNK_SIZE */
#define MAX_SEARCHED GiB /* bytes of a file, in all */
#define MAX_COPIES 4	 /* of the string */

struct search {
	struct binary *binary;
	u64 budget;
	const char *text;
	u64 base;
	u64 copies[MAX_COPIES];
	size_t nr_copies;
	u64 *users;
	size_t nr_users;
};

/* Looks for matches that start in the first @size bytes. A match may end in the overlap. */
typedef void chunk_visitor(struct search *search, const u8 *bytes, size_t size, u64 address);

/* Each chunk is followed by @overlap more bytes, which are zeros past the segment's end. */
static void scan_segment(struct search *search, const struct segment *segment, size_t overlap,
			 chunk_visitor *visit)
{
	u8 *bytes __free = xmalloc(CHUNK_SIZE + overlap);

	for (u64 at = 0; at < segment->size && search->budget >= CHUNK_SIZE; at += CHUNK_SIZE) {
		size_t size = min(segment->size - at, CHUNK_SIZE + overlap);

		if (!binary_read(search->binary, segment->offset + at, bytes, size))
			return;
		memset(bytes + size, 0, CHUNK_SIZE + overlap - size);
		visit(search, bytes, min(size, CHUNK_SIZE), segment->address + at);
		search->budget -= CHUNK_SIZE;
	}
}

static void find_copies(struct search *search, const u8 *bytes, size_t size, u64 address)
{
	size_t length = strlen(search->text);
	const u8 *end = bytes + size + length;

	for (const u8 *at = bytes; search->nr_copies < MAX_COPIES; at++) {
		at = memmem(at, end - at, search->text, length + 1);
		if (!at)
			return;
		search->copies[search->nr_copies++] = address + (at - bytes);
	}
}

static void find_users_of(struct search *search, const u8 *bytes, size_t size, u64 address,
			  u64 target)
{
	for (size_t at = 0; at < size; at += ARCH_INSN_ALIGNMENT)
		if (arch_refers_to(bytes + at, address + at, search->base, target) &&
		    search->nr_users++ < MAX_STRING_USERS)
			search->users[search->nr_users - 1] = address + at;
}

static void find_users(struct search *search, const u8 *bytes, size_t size, u64 address)
{
	for (size_t i = 0; i < search->nr_copies; i++)
		for (size_t at = 0; at < size; at += STRETCH_SIZE)
			if (arch_may_refer_to(bytes + at, STRETCH_SIZE, address + at,
					      search->copies[i]))
				find_users_of(search, bytes + at,
					      min(size - at, (size_t)STRETCH_SIZE), address + at,
					      search->copies[i]);
}

size_t find_string_users(struct binary *binary, const char *text, u64 neighbour,
			 u64 users[MAX_STRING_USERS])
{
	struct search search = { binary, MAX_SEARCHED, text, .users = users };
	const segment_list *segments = binary_segments(binary);
	u64 code;

	if (binary_read_address(binary, neighbour, &code, sizeof(code)))
		search.base = arch_data_base(code, neighbour);
	/* Constants may have a segment of their own, or share the code's. */
	vec_for_each(segment, segments)
		if (!segment->is_code)
			scan_segment(&search, segment, strlen(text), find_copies);
	vec_for_each(segment, segments)
		if (segment->is_code && !search.nr_copies)
			scan_segment(&search, segment, strlen(text), find_copies);
	vec_for_each(segment, segments)
		if (segment->is_code && search.nr_copies)
			scan_segment(&search, segment, ARCH_REFERENCE_SIZE, find_users);
	return search.nr_users <= MAX_STRING_USERS ? search.nr_users : 0;
}
