// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/lines.h"

#include <limits.h>

#include "symbolize/dwarf/ranges.h"
#include "symbolize/dwarf/source_path.h"
#include "symbolize/dwarf/span_index.h"

#define MAX_PREAMBLE_SIZE 16
#define MAX_FORMATS 255

struct source_file {
	const char *name;
	u64 folder;
	char *path; /* made on first use */
};

typedef VEC(struct source_file) file_list;

struct row {
	u32 offset; /* from the start of the code */
	u32 file, line;
};

struct line_table {
	char *build_dir;
	u8 *header; /* a copy, which names may point into */
	file_list folders, files;
	VEC(struct row) rows;
	VEC(u32) starts; /* the first row of each sequence, and then the number of rows */
	struct span_index sequences; /* a child is an index into @starts, plus one */
	size_t memory;
};

struct line_program {
	struct line_table *table;
	const struct dwarf_unit *unit;
	struct budget *budget;
	struct range code;
	struct encoding encoding;
	u8 instruction_size;
	s8 line_base;
	u8 line_range;
	u8 opcode_base;	       /* the first special opcode */
	const u8 *nr_operands; /* of each standard opcode, from 1 */
	/* The registers, and the address of the current sequence's first row. */
	u64 address, first_address;
	u32 file, line;
	bool has_rows;
};

static void read_dwarf4_files(struct line_program *program, struct cursor *header)
{
	struct line_table *table = program->table;
	struct source_file file = {};

	/* Folder 0 is the build directory, and there is no file 0. */
	vec_push(&table->folders, (struct source_file){ .name = table->build_dir });
	vec_push(&table->files, file);
	while (*(file.name = cursor_string(header)) && budget_keep(program->budget))
		vec_push(&table->folders, file);
	while (*(file.name = cursor_string(header)) && budget_keep(program->budget)) {
		file.folder = cursor_uleb128(header);
		cursor_uleb128(header); /* its time */
		cursor_uleb128(header); /* its size */
		vec_push(&table->files, file);
	}
}

static void read_dwarf5_list(struct line_program *program, struct cursor *header, file_list *list)
{
	u16 contents[MAX_FORMATS], forms[MAX_FORMATS];
	u8 nr_formats = cursor_u8(header);
	u64 count;

	for (u8 i = 0; i < nr_formats; i++) {
		contents[i] = cursor_uleb128(header);
		forms[i] = cursor_uleb128(header);
	}
	count = cursor_uleb128(header);
	if (count > cursor_left(header))
		cursor_fail(header, "it has too many files");
	for (; count && !header->error && budget_keep(program->budget); count--) {
		struct source_file file = {};

		for (u8 i = 0; i < nr_formats && budget_step(program->budget, 1); i++) {
			struct value value = form_read(header, forms[i], program->encoding);

			if (contents[i] == DW_LNCT_path)
				file.name = dwarf_string(program->unit, value, *header);
			else if (contents[i] == DW_LNCT_directory_index)
				file.folder = value.number;
		}
		vec_push(list, file);
	}
}

/* Leaves @data at the first opcode. */
static void read_header(struct line_program *program, struct cursor *data)
{
	struct line_table *table = program->table;
	struct cursor header;
	const void *bytes;
	u64 size;

	if (program->encoding.version >= 5) {
		program->encoding.address_size = cursor_u8(data);
		cursor_u8(data); /* the size of a segment selector */
	}
	if (!encoding_is_known(program->encoding))
		cursor_fail(data, "its version is unknown");
	size = cursor_unsigned(data, program->encoding.offset_size);
	bytes = cursor_bytes(data, size);
	if (!bytes)
		return;
	table->header = xmemdup(bytes, size);
	table->memory += size;
	program->budget->items += size / sizeof(struct source_file);
	header = cursor_over(table->header, size);

	program->instruction_size = cursor_u8(&header);
	if (program->encoding.version >= 4)
		cursor_u8(&header); /* operations per instruction, for VLIW */
	cursor_u8(&header);	    /* whether rows start as statements */
	program->line_base = (s8)cursor_u8(&header);
	program->line_range = cursor_u8(&header);
	program->opcode_base = cursor_u8(&header);
	if (!program->line_range || !program->opcode_base)
		cursor_fail(&header, "it has no special opcodes");
	program->nr_operands = cursor_bytes(&header, program->opcode_base - 1);
	if (program->encoding.version < 5) {
		read_dwarf4_files(program, &header);
	} else {
		read_dwarf5_list(program, &header, &table->folders);
		read_dwarf5_list(program, &header, &table->files);
	}
	if (header.error)
		cursor_fail(data, header.error);
}

static void start_sequence(struct line_program *program)
{
	vec_push(&program->table->starts, program->table->rows.count);
	program->address = 0;
	program->file = program->line = 1;
	program->has_rows = false;
}

/* Of several rows at one address, only the last covers any code. */
static void add_row(struct line_program *program)
{
	struct line_table *table = program->table;
	struct row row = { program->address - program->code.start, program->file, program->line };

	if (!program->has_rows)
		program->first_address = program->address;
	if (program->has_rows && vec_last(&table->rows)->offset == row.offset)
		*vec_last(&table->rows) = row;
	else
		vec_push(&table->rows, row);
	program->has_rows = true;
	if (table->rows.count + program->budget->items > MAX_DWARF_ITEMS)
		budget_exhaust(program->budget);
}

static void end_sequence(struct line_program *program)
{
	struct range range = { program->first_address, program->address };
	struct line_table *table = program->table;
	u64 base = program->code.start;

	if (program->has_rows && is_live_code(program->code, range))
		vec_push(&table->sequences.spans, (struct span){ .child = table->starts.count,
								 .from = range.start - base,
								 .to = range.end - base });
	else
		table->rows.count = table->starts.items[--table->starts.count];
	start_sequence(program);
}

static void run_extended(struct line_program *program, struct cursor *data)
{
	struct cursor operands = cursor_sub(data, cursor_uleb128(data));
	u8 opcode = cursor_u8(&operands);

	if (opcode == DW_LNE_end_sequence)
		end_sequence(program);
	else if (opcode == DW_LNE_set_address)
		program->address =
			cursor_unsigned(&operands, min(cursor_left(&operands), sizeof(u64)));
}

static void advance(struct line_program *program, u64 instructions)
{
	program->address += instructions * program->instruction_size;
}

static void run_standard(struct line_program *program, struct cursor *data, u8 opcode)
{
	switch (opcode) {
	case DW_LNS_copy:
		add_row(program);
		break;
	case DW_LNS_advance_pc:
		advance(program, cursor_uleb128(data));
		break;
	case DW_LNS_advance_line:
		program->line += cursor_sleb128(data);
		break;
	case DW_LNS_set_file:
		program->file = cursor_uleb128(data);
		break;
	case DW_LNS_const_add_pc:
		advance(program, (255 - program->opcode_base) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->address += cursor_u16(data);
		break;
	default:
		for (u8 left = program->nr_operands[opcode - 1]; left; left--)
			cursor_uleb128(data);
	}
}

static void run(struct line_program *program, struct cursor *data)
{
	start_sequence(program);
	while (cursor_left(data) && budget_step(program->budget, 1)) {
		u8 opcode = cursor_u8(data), special = opcode - program->opcode_base;

		if (opcode >= program->opcode_base) {
			advance(program, special / program->line_range);
			program->line += program->line_base + special % program->line_range;
			add_row(program);
		} else if (opcode) {
			run_standard(program, data, opcode);
		} else {
			run_extended(program, data);
		}
	}
}

static struct cursor read_bytes(struct line_program *program, u64 offset)
{
	struct part_reader *section = &program->unit->file->sections[DWARF_LINE];
	struct cursor preamble = part_read(section, offset, MAX_PREAMBLE_SIZE);
	u64 size = form_read_preamble(&preamble, &program->encoding);
	struct cursor data = part_read(section, offset, size);

	cursor_seek(&data, preamble.position);
	if (!size || data.end != size)
		cursor_fail(&data, "its length is invalid");
	return data;
}

struct line_table *line_table_read(const struct dwarf_unit *unit, struct range code)
{
	struct line_program program = {
		.unit = unit, .budget = unit->file->budget, .code = code, .encoding = unit->encoding
	};
	struct value offset = unit->root.values[AT_STMT_LIST];
	struct line_table *table;
	struct cursor data;

	if (!offset.form)
		return NULL;
	table = program.table = xcalloc(1, sizeof(*table));
	table->build_dir = xstrndup(dwarf_root_string(unit, AT_COMP_DIR) ?: "", PATH_MAX);
	data = read_bytes(&program, offset.number);
	read_header(&program, &data);
	run(&program, &data);
	if (data.error) {
		budget_note_corrupt(program.budget, "a line table", data.error);
		line_table_free(table);
		return NULL;
	}
	program.budget->items += table->rows.count;
	span_index_finish(&table->sequences);
	table->memory +=
		sizeof(*table) + span_index_memory(&table->sequences) +
		(table->folders.capacity + table->files.capacity) * sizeof(struct source_file) +
		table->rows.capacity * sizeof(struct row) + table->starts.capacity * sizeof(u32);
	return table;
}

void line_table_free(struct line_table *table)
{
	if (!table)
		return;
	vec_for_each(file, &table->files)
		free(file->path);
	vec_deinit(&table->files);
	vec_deinit(&table->folders);
	vec_deinit(&table->rows);
	vec_deinit(&table->starts);
	vec_deinit(&table->sequences.spans);
	free(table->header);
	free(table->build_dir);
	free(table);
}

size_t line_table_memory(const struct line_table *table)
{
	return table ? table->memory : 0;
}

static char *make_path(const struct line_table *table, const struct source_file *file)
{
	const char *folder = table->folders.items[file->folder].name ?: "";
	char *joined __free = NULL;

	if (file->name[0] != '/' && folder[0])
		joined = xasprintf("%.*s/%.*s", PATH_MAX, folder, PATH_MAX, file->name);
	return source_path(table->build_dir, joined ?: file->name);
}

void line_table_describe(struct line_table *table, u32 file, u32 line, struct source_frame *frame)
{
	struct source_file *source = file < table->files.count ? &table->files.items[file] : NULL;

	if (!source || !source->name || !source->name[0] || source->folder >= table->folders.count)
		return;
	if (!source->path) {
		source->path = make_path(table, source);
		table->memory += strlen(source->path) + 1;
	}
	frame->file = source->path;
	frame->short_file = short_source_path(table->build_dir, source->path);
	frame->line = line;
}

void line_table_locate(struct line_table *table, u32 offset, struct source_frame *frame)
{
	u32 sequence = span_index_find(&table->sequences, 0, offset);
	const struct row *rows;
	size_t after;

	if (!sequence)
		return;
	rows = &table->rows.items[table->starts.items[sequence - 1]];
	after = partition_point(table->starts.items[sequence] - table->starts.items[sequence - 1],
				i, rows[i].offset <= offset);
	if (after)
		line_table_describe(table, rows[after - 1].file, rows[after - 1].line, frame);
}
