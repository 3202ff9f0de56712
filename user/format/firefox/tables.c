// SPDX-License-Identifier: BSD-2-Clause
#include "format/firefox/tables.h"

#include <ctype.h>

#include "base/text.h"
#include "format/export.h"

#define NONE (~0U)

enum category {
	CATEGORY_OTHER,
	CATEGORY_NATIVE,
	CATEGORY_INTERPRETED,
	CATEGORY_JIT,
	CATEGORY_KERNEL,
	CATEGORY_GC,
	CATEGORY_WAITING,
	NR_CATEGORIES,
};

/* The viewer has a fixed set of colours, and takes the first grey category for its default. */
static const struct {
	const char *name;
	const char *color;
} categories[NR_CATEGORIES] = {
	[CATEGORY_OTHER] = { "Other", "grey" },
	[CATEGORY_NATIVE] = { "Native", "blue" },
	[CATEGORY_INTERPRETED] = { "Interpreted", "yellow" },
	[CATEGORY_JIT] = { "JIT", "green" },
	[CATEGORY_KERNEL] = { "Kernel", "orange" },
	[CATEGORY_GC] = { "Garbage collection", "purple" },
	[CATEGORY_WAITING] = { "Waiting", "lightblue" },
};

static const enum category kind_categories[NR_FRAME_KINDS] = {
	[FRAME_NATIVE] = CATEGORY_NATIVE,
	[FRAME_INLINED] = CATEGORY_NATIVE,
	[FRAME_JIT] = CATEGORY_JIT,
	[FRAME_INTERPRETED] = CATEGORY_INTERPRETED,
	[FRAME_EVAL] = CATEGORY_INTERPRETED,
	[FRAME_KERNEL] = CATEGORY_KERNEL,
	[FRAME_GC] = CATEGORY_GC,
	[FRAME_STATE] = CATEGORY_WAITING,
};

enum resource_type {
	RESOURCE_LIBRARY = 1,
	RESOURCE_URL = 5,
};

struct resource_row {
	u32 type;
	u32 name;
	u32 lib;
};

struct function_row {
	u32 name;
	u32 resource;
	u32 category;
	u32 is_js;	     /* shown by the "JavaScript" filter, and hidden by "Native" */
	u32 relevant_for_js; /* shown by both */
	/* @source and @line are set only with --lines, which makes each line a function. */
	u32 source;
	u32 line;
};

struct frame_row {
	u32 function;
	u32 category;
	u32 is_inlined;
	u32 line;
};

struct stack_row {
	u32 prefix;
	u32 frame;
};

void firefox_tables_init(struct firefox_tables *tables, const struct profile *profile,
			 const struct view *view)
{
	*tables = (struct firefox_tables){
		.profile = profile,
		.view = view,
		.frame_rows = xcalloc(export_nr_frames(profile), sizeof(u32)),
		.site_stacks = xcalloc(profile->sites.count, sizeof(u32)),
	};
}

void firefox_tables_deinit(struct firefox_tables *tables)
{
	string_table_deinit(&tables->strings);
	intern_table_deinit(&tables->libs);
	intern_table_deinit(&tables->sources);
	intern_table_deinit(&tables->resources);
	intern_table_deinit(&tables->functions);
	vec_deinit(&tables->function_sources);
	intern_table_deinit(&tables->frames);
	intern_table_deinit(&tables->stacks);
	free(tables->frame_rows);
	free(tables->site_stacks);
	vec_deinit(&tables->path);
}

/* A resource is a script or a library. The viewer can collapse all its frames into one. */
static u32 add_resource(struct firefox_tables *tables, const struct frame *frame)
{
	const struct profile *profile = tables->profile;
	const char *name = export_file(profile, frame);
	struct resource_row row = { .type = RESOURCE_URL, .lib = NONE };

	if (frame->kind != FRAME_INTERPRETED || !*name) {
		if (frame->module == NO_MODULE)
			return NONE;
		name = base_name(
			profile_string(profile, profile_module(profile, frame->module)->path));
		row.type = RESOURCE_LIBRARY;
		row.lib = intern(&tables->libs, &frame->module, sizeof(frame->module));
	}
	row.name = export_string(&tables->strings, name);
	return intern(&tables->resources, &row, sizeof(row));
}

static u32 add_source(struct firefox_tables *tables, const char *file)
{
	if (!*file)
		return NONE;
	return intern(&tables->sources, &(u32){ export_string(&tables->strings, file) },
		      sizeof(u32));
}

/* The name lacks the file and the suffix of folded text, which have columns of their own. */
static u32 add_name(struct firefox_tables *tables, u32 id)
{
	const struct frame *frame = export_frame(tables->profile, id);
	char *label __free = NULL;

	if (export_is_owner(tables->profile, id) || frame->kind == FRAME_EVAL)
		label = export_label(tables->view, tables->profile, id);
	return export_string(&tables->strings,
			     label ?: profile_string(tables->profile, frame->name));
}

static u32 add_frame(struct firefox_tables *tables, u32 id)
{
	const struct frame *frame = export_frame(tables->profile, id);
	enum category category = export_is_owner(tables->profile, id) ?
					 CATEGORY_OTHER :
					 kind_categories[frame->kind];
	u32 source = add_source(tables, export_file(tables->profile, frame)), *function_source;
	struct frame_row row = { .category = category,
				 .is_inlined = frame->kind == FRAME_INLINED,
				 .line = frame->line ?: NONE };
	struct function_row function = {
		.category = category,
		.is_js = category == CATEGORY_INTERPRETED || category == CATEGORY_GC,
		.relevant_for_js = category == CATEGORY_JIT || category == CATEGORY_OTHER ||
				   category == CATEGORY_WAITING,
		.source = tables->view->lines ? source : NONE,
		.line = tables->view->lines ? row.line : NONE,
	};

	function.name = add_name(tables, id);
	function.resource = add_resource(tables, frame);
	row.function = intern(&tables->functions, &function, sizeof(function));
	if (row.function == tables->function_sources.count)
		vec_push(&tables->function_sources, NONE);

	/*
	 * The viewer gives a function one file, and would misplace lines that come from other
	 * files.
	 */
	function_source = &tables->function_sources.items[row.function];
	if (*function_source == NONE)
		*function_source = source;
	if (*function_source != source)
		row.line = NONE;
	return intern(&tables->frames, &row, sizeof(row));
}

u32 firefox_add_stack(struct firefox_tables *tables, u32 site)
{
	u32 stack = NONE;

	export_stack(tables->view, tables->profile, site, false, &tables->path);
	vec_for_each(frame, &tables->path) {
		u32 *row = &tables->frame_rows[*frame];

		*row = *row ?: add_frame(tables, *frame) + 1;
		/* The first callee of a row was added right after it. */
		stack = intern_with_guess(&tables->stacks, &(struct stack_row){ stack, *row - 1 },
					  sizeof(struct stack_row), stack + 1);
	}
	tables->site_stacks[site] = stack + 1;
	return stack;
}

u32 firefox_category(enum frame_kind kind)
{
	return kind_categories[kind];
}

/* A frame's subcategory is whether it is inlined. */
void firefox_put_categories(struct json *json)
{
	json_open(json, "categories", '[');
	for (enum category i = 0; i < NR_CATEGORIES; i++) {
		json_open(json, NULL, '{');
		json_string(json, "name", categories[i].name);
		json_string(json, "color", categories[i].color);
		json_literal(json, "subcategories",
			     i == CATEGORY_NATIVE ? "[\"Other\",\"Inlined\"]" : "[\"Other\"]");
		json_close(json, '}');
	}
	json_close(json, ']');
}

/* The first 16 bytes of the build ID, read as a little-endian GUID, and an age of 0. */
static void put_breakpad_id(struct json *json, const char *build_id)
{
	static const u8 order[16] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	size_t length = strlen(build_id);
	char id[2 * sizeof(order) + 2] = {};

	for (size_t i = 0; length && i < sizeof(id) - 1; i++) {
		size_t from = i < 2 * sizeof(order) ? 2 * (size_t)order[i / 2] + i % 2 : length;

		id[i] = (char)(from < length ? toupper((u8)build_id[from]) : '0');
	}
	json_string(json, "breakpadId", id);
}

static void put_lib(struct json *json, const struct profile *profile, u32 id)
{
	const char *path = profile_string(profile, profile_module(profile, id)->path);
	const char *build_id = profile_string(profile, profile_module(profile, id)->build_id);

	json_open(json, NULL, '{');
	json_string(json, "arch", profile->metadata.arch);
	json_string(json, "name", base_name(path));
	json_string(json, "path", path);
	json_string(json, "debugName", base_name(path));
	json_string(json, "debugPath", path);
	put_breakpad_id(json, build_id);
	json_string_or_null(json, "codeId", build_id);
	json_close(json, '}');
}

/* A column of a table: a member of the rows, or the same text in every row. */
struct column {
	const char *key;
	const char *none; /* the JSON of a cell that is NONE; NULL for a column of booleans */
	size_t offset;	  /* of the member in a row, or ALL_NONE */
};

#define ALL_NONE (~(size_t)0)
#define MAX_TABLE_COLUMNS 9

static const struct column stack_columns[MAX_TABLE_COLUMNS] = {
	{ "prefix", "null", offsetof(struct stack_row, prefix) },
	{ "frame", "null", offsetof(struct stack_row, frame) },
};

static const struct column frame_columns[MAX_TABLE_COLUMNS] = {
	{ "func", "null", offsetof(struct frame_row, function) },
	{ "category", "null", offsetof(struct frame_row, category) },
	{ "subcategory", "null", offsetof(struct frame_row, is_inlined) },
	{ "inlineDepth", "null", offsetof(struct frame_row, is_inlined) },
	{ "line", "null", offsetof(struct frame_row, line) },
	{ "column", "null", ALL_NONE },
	{ "address", "-1", ALL_NONE },
	{ "nativeSymbol", "null", ALL_NONE },
	{ "innerWindowID", "0", ALL_NONE },
};

static const struct column function_columns[MAX_TABLE_COLUMNS] = {
	{ "name", "null", offsetof(struct function_row, name) },
	{ "resource", "-1", offsetof(struct function_row, resource) },
	{ "isJS", NULL, offsetof(struct function_row, is_js) },
	{ "relevantForJS", NULL, offsetof(struct function_row, relevant_for_js) },
	{ "source", "null", offsetof(struct function_row, source) },
	{ "lineNumber", "null", offsetof(struct function_row, line) },
	{ "columnNumber", "null", ALL_NONE },
};

static const struct column resource_columns[MAX_TABLE_COLUMNS] = {
	{ "type", "null", offsetof(struct resource_row, type) },
	{ "name", "null", offsetof(struct resource_row, name) },
	{ "lib", "null", offsetof(struct resource_row, lib) },
	{ "host", "null", ALL_NONE },
};

static const struct column source_columns[MAX_TABLE_COLUMNS] = {
	{ "filename", "null", 0 },
	{ "uuid", "null", ALL_NONE },
};

/* A table is an object with an array for each column. */
static void put_table(struct json *json, const char *key, const struct intern_table *table,
		      size_t row_size, const struct column *columns)
{
	json_open(json, key, '{');
	json_number(json, "length", table->count);
	for (const struct column *at = columns; at < columns + MAX_TABLE_COLUMNS && at->key; at++) {
		json_open(json, at->key, '[');
		for (u32 i = 0; i < table->count; i++) {
			const char *row = intern_item(table, i, row_size);
			u32 cell = at->offset == ALL_NONE ? NONE : *(const u32 *)(row + at->offset);

			if (!at->none)
				json_bool(json, NULL, cell);
			else if (cell == NONE)
				json_literal(json, NULL, at->none);
			else
				json_number(json, NULL, cell);
		}
		json_close(json, ']');
	}
	json_close(json, '}');
}

void firefox_put_tables(struct json *json, struct firefox_tables *tables)
{
	struct function_row *functions = tables->functions.items;

	for (u32 i = 0; i < tables->functions.count; i++)
		functions[i].source = tables->function_sources.items[i];
	json_open(json, "libs", '[');
	for (u32 i = 0; i < tables->libs.count; i++)
		put_lib(json, tables->profile, ((const u32 *)tables->libs.items)[i]);
	json_close(json, ']');

	json_open(json, "shared", '{');
	put_table(json, "stackTable", &tables->stacks, sizeof(struct stack_row), stack_columns);
	put_table(json, "frameTable", &tables->frames, sizeof(struct frame_row), frame_columns);
	put_table(json, "funcTable", &tables->functions, sizeof(struct function_row),
		  function_columns);
	put_table(json, "resourceTable", &tables->resources, sizeof(struct resource_row),
		  resource_columns);
	put_table(json, "sources", &tables->sources, sizeof(u32), source_columns);
	json_literal(json, "nativeSymbols",
		     "{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],"
		     "\"functionSize\":[]}");
	json_open(json, "stringArray", '[');
	vec_for_each(string, &tables->strings.strings)
		json_string(json, NULL, *string);
	json_close(json, ']');
	json_close(json, '}');
}
