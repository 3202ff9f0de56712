// SPDX-License-Identifier: BSD-2-Clause
/*
 * A whole ELF file. Any other input is bare call frame information, which runs many times faster:
 * the address of .eh_frame and its size, as 32 and 16 bits, then that section, then .debug_frame.
 */
#include <elf.h>

#include "fuzz.h"
#include "symbolize/unwind/cfi.h"

/* Each gets an allocation of its own, so that the sanitizer knows where it ends. */
static struct cursor copy_section(struct cursor *input, size_t size)
{
	size = min(size, cursor_left(input));
	return cursor_over(size ? xmemdup(cursor_bytes(input, size), size) : NULL, size);
}

static void compile_sections(struct cursor data)
{
	struct cfi_input input = { .plts = { { 0x1020, 0x1040 } },
				   .init_fini = { { 0x1000, 0x1017 } },
				   .code = { 0x400, 16 * MiB } };
	struct damage damage = {};
	struct unwind_table table;

	input.eh_frame_address = cursor_u32(&data);
	input.eh_frame = copy_section(&data, cursor_u16(&data));
	input.debug_frame = copy_section(&data, SIZE_MAX);
	if (cfi_compile(&input, &table, &damage))
		exercise_unwind_table(&table);
	unwind_table_deinit(&table);
	free((void *)input.eh_frame.data);
	free((void *)input.debug_frame.data);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (size >= SELFMAG && !memcmp(data, ELFMAG, SELFMAG))
		exercise_binary(data, size);
	else
		compile_sections(cursor_over(data, size));
	return 0;
}
