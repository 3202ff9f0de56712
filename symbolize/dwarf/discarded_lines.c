// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/discarded_lines.h"

#include <dwarf.h>
#include <string.h>

#define HARMLESS_OPCODE DW_LNS_set_basic_block

struct line_program {
	struct cursor code;
	u8 opcode_base;	       /* the first special opcode */
	const u8 *nr_operands; /* of each standard opcode, from 1 */
};

static bool read_header(struct line_program *program, struct cursor section, u64 offset)
{
	size_t offset_size = sizeof(u32);
	struct cursor *table = &program->code;
	u64 size, header_size, header_start;
	u16 version;

	cursor_seek(&section, offset);
	size = cursor_u32(&section);
	if (size == DWARF3_LENGTH_64_BIT) {
		offset_size = sizeof(u64);
		size = cursor_u64(&section);
	}
	*table = cursor_sub(&section, size);
	version = cursor_u16(table);
	if (version >= 5)
		cursor_u16(table); /* the sizes of an address and a segment selector */
	header_size = cursor_unsigned(table, offset_size);
	header_start = table->position;
	cursor_bytes(table, version >= 4 ? 5 : 4); /* how opcodes advance the address and line */
	program->opcode_base = cursor_u8(table);
	if (program->opcode_base <= HARMLESS_OPCODE || header_size > size)
		return false;
	program->nr_operands = cursor_bytes(table, program->opcode_base - 1);
	cursor_seek(table, header_start + header_size);
	return !table->error;
}

static void skip_operands(struct line_program *program, u8 opcode)
{
	if (opcode == DW_LNS_fixed_advance_pc)
		cursor_u16(&program->code);
	else if (opcode == DW_LNS_advance_line)
		cursor_sleb128(&program->code);
	else if (opcode < program->opcode_base)
		for (u8 left = program->nr_operands[opcode - 1]; left; left--)
			cursor_uleb128(&program->code);
}

/* Skips one sequence, and gives the first @address that it sets. Returns false if it has no end. */
static bool skip_sequence(struct line_program *program, u64 *address)
{
	struct cursor *code = &program->code;
	bool has_address = false;

	while (!code->error && cursor_left(code)) {
		u8 opcode = cursor_u8(code);
		struct cursor extended;

		if (opcode) {
			skip_operands(program, opcode);
			continue;
		}
		extended = cursor_sub(code, cursor_uleb128(code));
		opcode = cursor_u8(&extended);
		if (opcode == DW_LNE_end_sequence)
			return true;
		if (opcode == DW_LNE_set_address && !has_address) {
			*address = cursor_unsigned(&extended,
						   min(cursor_left(&extended), sizeof(u64)));
			has_address = true;
		}
	}
	return false;
}

void erase_discarded_lines(struct cursor section, u64 offset, struct range code)
{
	struct line_program program;

	if (!read_header(&program, section, offset))
		return;
	for (;;) {
		size_t start = program.code.position;
		u64 address = 0;

		if (!skip_sequence(&program, &address))
			return;
		if (!is_live_code(code, address, 0))
			memset((u8 *)program.code.data + start, HARMLESS_OPCODE,
			       program.code.position - start);
	}
}
