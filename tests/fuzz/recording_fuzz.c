// SPDX-License-Identifier: BSD-2-Clause
/*
 * 32 bits of choices, and then a recording. Checksums would turn nearly every mutation away, so in
 * its place may come chunks that are not packed, each after a 16-bit size. They are packed here,
 * as version 1 if the top four bits of the choices are set.
 */
#include <zlib.h>

#include "format/format.h"
#include "format/recording/layout.h"
#include "fuzz.h"

static void pack_chunk(byte_list *file, const void *chunk, size_t size)
{
	uLongf stored_size = compressBound(size);
	u8 *stored __free = xmalloc(stored_size);
	struct chunk_header header;

	check(compress2(stored, &stored_size, chunk, size, Z_NO_COMPRESSION) == Z_OK);
	header = (struct chunk_header){ .stored_size = stored_size,
					.size = size,
					.checksum = crc32(0, stored, stored_size) };
	header.header_checksum = header_checksum(&header);
	vec_append(file, &header, sizeof(header));
	vec_append(file, stored, stored_size);
}

static void pack(byte_list *file, struct cursor input, u32 version)
{
	vec_append(file, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
	vec_append(file, &version, sizeof(version));
	for (int i = 0; i < 16 && cursor_left(&input) > sizeof(u16); i++) {
		size_t size = cursor_u16(&input);

		size = min(size, cursor_left(&input));
		pack_chunk(file, cursor_bytes(&input, size), size);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor input = cursor_over(data, size);
	u32 choices = cursor_u32(&input);
	struct profile profile;
	byte_list file = {};

	if (input.error)
		return 0;
	if (recording_format.probe((const char *)data + input.position, cursor_left(&input)))
		vec_append(&file, data + input.position, cursor_left(&input));
	else
		pack(&file, input, choices >> 28 == 15 ? 1 : RECORDING_VERSION);
	if (read_profile(&profile, file.items, file.count, choices & 1)) {
		if (choices & 6)
			exercise_profile(&profile, choices >> 3);
		else
			print_info_of(file.items, file.count, choices & 8);
	}
	profile_deinit(&profile);
	vec_deinit(&file);
	return 0;
}
