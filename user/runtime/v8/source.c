// SPDX-License-Identifier: BSD-2-Clause
/*
 * The source comes from the process, since a loader may have changed what it read, as those of
 * TypeScript do. Only if the process has gone does it come from a file.
 */
#include "runtime/v8/source.h"

#include "base/clock.h"
#include "base/io.h"
#include "base/u64map.h"
#include "base/utf8.h"
#include "runtime/source_file.h"
#include "symbolize/binary.h"

#define MAX_SOURCE_LENGTH (64 * MiB)
#define MAX_OUTLINES_SIZE (32 * MiB) /* past this, the cache is emptied */
#define MAX_INDIRECTIONS 4
#define NR_TRIES 3

static struct u64map outlines; /* by a script's key */
static size_t outlines_size;

static u64 read_field(struct memory memory, u64 object, u64 offset)
{
	u64 word;

	return memory_read(memory, &word, sizeof(word), object - V8_TAG + offset) ? word : 0;
}

/* Returns where the characters of a flat @string are, as a source is once it is parsed; or 0. */
static u64 find_characters(struct memory memory, u64 string, u32 *width)
{
	u64 skipped = 0;

	for (int i = 0; i < MAX_INDIRECTIONS && v8_is_object(string); i++) {
		u64 map = read_field(memory, string, 0);
		u16 type = v8_is_object(map) ? read_field(memory, map, V8_MAP_TYPE) : V8_NOT_STRING;

		*width = v8_character_width(type);
		switch (v8_representation(type)) {
		case V8_SEQUENTIAL:
			return string - V8_TAG + V8_STRING_BODY + skipped * *width;
		case V8_EXTERNAL:
			return read_field(memory, string, V8_STRING_REST) + skipped * *width;
		case V8_SLICED:
			skipped += v8_smi(read_field(memory, string, V8_STRING_REST));
			break;
		case V8_CONS:
		case V8_THIN:
			break;
		default:
			return 0;
		}
		string = read_field(memory, string, V8_STRING_BODY);
	}
	return 0;
}

static u64 find_source(const struct v8_source *source, struct memory memory, u32 *width)
{
	u64 string;

	memory.since = now_ns();
	string = read_field(memory, source->script, V8_SCRIPT_SOURCE);
	if (read_field(memory, source->script, V8_SCRIPT_ID) != (u64)source->script_id << 32 ||
	    (u32)read_field(memory, string, V8_STRING_LENGTH) != source->length)
		return 0;
	return find_characters(memory, string, width);
}

/* The collector may move the characters meanwhile, so they must still be in place afterwards. */
static char *read_from_process(const struct v8_source *source, struct memory memory)
{
	for (int i = 0; i < NR_TRIES; i++) {
		u32 width = 1;
		u64 address = find_source(source, memory, &width);
		size_t size = (size_t)source->length * width;
		u8 *units __free = address ? xmalloc(size) : NULL;

		memory.since = now_ns();
		if (address && memory_read(memory, units, size, address) &&
		    find_source(source, memory, &width) == address)
			return decode_text(units, size, width);
	}
	return NULL;
}

/* Node's own modules are constants of its file. */
static char *read_from_runtime(const struct v8_source *source, struct binary *binary)
{
	size_t size = (size_t)source->length * (source->width == 2 ? 2 : 1);
	u8 *units __free = source->external && binary ? xmalloc(size) : NULL;

	return units && binary_read_address(binary, source->external, units, size) ?
		       decode_text(units, size, source->width) :
		       NULL;
}

static char *read_from_file(const struct v8_source *source, const char *path,
			    const struct process *process)
{
	struct stat st;
	int fd __close = open_source_file(process_root(process), path, process->program_start, &st);
	char *text;

	/* UTF-8 has at most three bytes for a unit of UTF-16. */
	if (fd < 0 || (u64)st.st_size > 3ULL * source->length)
		return NULL;
	text = xcalloc(1, st.st_size + 1);
	if (!read_at(fd, text, st.st_size, 0))
		return text;
	free(text);
	return NULL;
}

static void free_outline(struct js_outline *outline)
{
	if (outline)
		js_outline_deinit(outline);
	free(outline);
}

static void forget_outlines(void)
{
	u64map_for_each(slot, &outlines)
		free_outline(slot->pointer);
	u64map_deinit(&outlines);
	outlines_size = 0;
}

static struct js_outline *read_outline(const struct v8_source *source, const struct code *code,
				       struct memory memory, const struct runtime_sample *sample)
{
	char *text __free = read_from_process(source, memory)				    ?:
				    read_from_runtime(source, sample->mapped->file->binary) ?:
				    read_from_file(source, code->file, sample->process);
	struct js_outline *outline = xcalloc(1, sizeof(*outline));

	if (text && js_outline_scan(outline, cursor_over(text, strlen(text))) == source->length)
		return outline;
	free_outline(outline);
	return NULL;
}

const struct js_outline *v8_outline_of(const struct v8_source *source, const struct code *code,
				       struct memory memory, const struct runtime_sample *sample)
{
	struct u64map_slot *slot;
	size_t count = outlines.count;

	if (!source->length || source->length > MAX_SOURCE_LENGTH)
		return NULL;
	slot = u64map_insert(&outlines, source->key);
	if (outlines.count == count)
		return slot->pointer;
	if (outlines_size > MAX_OUTLINES_SIZE) {
		forget_outlines();
		slot = u64map_insert(&outlines, source->key);
	}
	slot->pointer = read_outline(source, code, memory, sample);
	outlines_size += sizeof(*slot) + (slot->pointer ? js_outline_memory(slot->pointer) : 0);
	return slot->pointer;
}
