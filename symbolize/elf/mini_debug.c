// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/mini_debug.h"

#include <lzma.h>

#define MAX_DECODER_MEMORY (80 * MiB) /* xz -9 needs 65 MiB */
#define STEP (64 * KiB)

bool mini_debug_open(struct elf_file *mini, struct elf_file *file)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	struct elf_section section;
	VEC(u8) image = {};
	struct cursor packed;
	lzma_ret result;
	bool opened;

	if (!elf_section_by_name(file, ".gnu_debugdata", &section))
		return false;
	packed = elf_read_section(file, &section);
	result = lzma_stream_decoder(&stream, MAX_DECODER_MEMORY, 0);
	stream.next_in = packed.data;
	stream.avail_in = packed.end;
	while (result == LZMA_OK && image.count <= MAX_MINI_DEBUG_SIZE) {
		stream.next_out = vec_extend(&image, STEP);
		stream.avail_out = STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		image.count -= stream.avail_out;
	}
	lzma_end(&stream);

	opened = result == LZMA_STREAM_END && image.count &&
		 elf_file_open(mini, -1, image.items, image.count, file->damage);
	if (!opened)
		damage_note(file->damage, ".gnu_debugdata is corrupt, or larger than %llu MiB",
			    MAX_MINI_DEBUG_SIZE / MiB);
	vec_deinit(&image);
	return opened;
}
