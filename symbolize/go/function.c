// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/go/function.h"

#define MAX_STRING_SIZE (64 * KiB)
#define PCDATA_INLINE_INDEX 2
#define FUNCDATA_INLINE_TREE 3

const char *go_string(const struct go_module *module, enum go_part part, u32 position)
{
	struct cursor strings = module->parts[part];
	const char *string;

	cursor_seek(&strings, position ? position - 1 : 0);
	if (position && cursor_u8(&strings))
		return NULL;
	strings = cursor_sub(&strings, min(cursor_left(&strings), MAX_STRING_SIZE));
	string = cursor_string(&strings);
	return *string ? string : NULL;
}

/* A _func is followed by the offsets of its pcdata tables, and then by its funcdata. */
static void read_inlining(const struct go_module *module, struct cursor *data, u32 nr_tables,
			  u8 nr_funcdata, struct go_function *function)
{
	struct cursor tables = cursor_sub(data, (u64)nr_tables * sizeof(u32));
	size_t size = module->format->address_size;
	u64 tree;

	cursor_bytes(&tables, PCDATA_INLINE_INDEX * sizeof(u32));
	function->inline_indexes = cursor_u32(&tables);
	if (nr_funcdata <= FUNCDATA_INLINE_TREE)
		return;
	cursor_seek(data, round_up(data->position, size) + FUNCDATA_INLINE_TREE * size);
	tree = cursor_unsigned(data, size);
	if (tree != ~0U)
		function->inline_tree = module->gofunc + tree;
}

bool go_function_read(const struct go_module *module, u32 index, struct go_function *function)
{
	struct cursor data = module->parts[GO_FUNCTIONS];
	size_t size = module->format->address_size;
	u64 position;
	u32 nr_tables;

	*function = (struct go_function){
		.range = { go_module_entry(module, index), go_module_entry(module, index + 1) },
	};
	cursor_seek(&data, (2ULL * index + 1) * size);
	position = cursor_unsigned(&data, size);
	cursor_seek(&data, position);
	if (module->text + cursor_unsigned(&data, size) != function->range.start)
		return false;
	function->name = cursor_u32(&data);
	cursor_bytes(&data, 2 * sizeof(u32)); /* args and deferreturn */
	function->frame_sizes = cursor_u32(&data);
	function->files = cursor_u32(&data);
	function->lines = cursor_u32(&data);
	nr_tables = cursor_u32(&data);
	function->unit = cursor_u32(&data);
	cursor_seek(&data, position + module->format->func_flags);
	function->flags = cursor_u8(&data);
	cursor_u8(&data);
	read_inlining(module, &data, nr_tables, cursor_u8(&data), function);
	return !data.error && function->frame_sizes;
}

bool go_function_at(const struct go_module *module, u64 address, struct go_function *function)
{
	size_t next = partition_point(module->nr_functions + 1ULL, i,
				      go_module_entry(module, i) <= address);

	return next && next <= module->nr_functions && go_function_read(module, next - 1, function);
}

struct go_values go_values_of(const struct go_module *module, const struct go_function *function,
			      u32 table)
{
	struct go_values values = {
		.range.end = function->range.start,
		.value = -1,
		.data = table ? module->parts[GO_PC_TABLES] : cursor_over(NULL, 0),
		.end = function->range.end,
		.pc_quantum = module->pc_quantum,
	};

	cursor_seek(&values.data, table);
	return values;
}

/*
 * A pc-value table is a list of pairs: a change of the value, zigzag-encoded, and a length of code.
 * After the first pair, a change of 0 ends the table.
 */
bool go_values_next(struct go_values *values)
{
	u32 change = cursor_uleb128(&values->data);
	u64 length;

	if (!change && values->started)
		return false;
	length = (u64)(u32)cursor_uleb128(&values->data) * values->pc_quantum;
	length = min(length, values->end - values->range.end);
	values->started = true;
	values->value = (s32)((u32)values->value + (-(change & 1) ^ change >> 1));
	values->range = (struct range){ values->range.end, values->range.end + length };
	return length;
}

s32 go_value_at(const struct go_module *module, const struct go_function *function, u32 table,
		u64 address)
{
	struct go_values values = go_values_of(module, function, table);

	while (go_values_next(&values))
		if (address < values.range.end)
			return values.value;
	return -1;
}

const char *go_file_at(const struct go_module *module, const struct go_function *function,
		       u64 address)
{
	s32 file = go_value_at(module, function, function->files, address);
	struct cursor units = module->parts[GO_UNITS];
	u32 position;

	if (file < 0)
		return NULL;
	cursor_seek(&units, ((u64)function->unit + file) * sizeof(u32));
	position = cursor_u32(&units);
	return units.error ? NULL : go_string(module, GO_FILES, position);
}
