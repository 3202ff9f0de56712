// SPDX-License-Identifier: BSD-2-Clause
/* tests/runtimes/layout.sh checks all of this against each release's headers. */
#include "runtime/cpython/layout.h"

#include <stdint.h>
#include <string.h>

#define FIRST_TABLED 9
#define FIRST_DESCRIBED 13
#define RELEASE_CANDIDATE 0xc /* the level from which a release's structures are frozen */
#define SHIM_OWNER 3	      /* FRAME_OWNED_BY_CSTACK, and from 3.14 _BY_INTERPRETER */
#define GIL_HEADER_SIZE 16    /* sizeof(PyObject) in a build that has the GIL */

/* The offsets in objects, strings and bytes, for the builds that have the GIL. */
#define OBJECTS(ascii_data, other_data)                                                         \
	.object_type = 8, .string_length = 16, .string_state = 32, .string_kind_shift = 2,      \
	.string_ascii_data = (ascii_data), .string_other_data = (other_data), .bytes_size = 16, \
	.bytes_data = 32

static const struct cpython_layout tabled[FIRST_DESCRIBED - FIRST_TABLED] = {
	[9 - FIRST_TABLED] = {
		.runtime_interpreters = 32,
		.interpreter_threads = 8,
		.frames = CPYTHON_HEAP_FRAMES,
		.thread_next = 8,
		.thread_interpreter = 16,
		.thread_id = 176,
		.thread_frame = 24,
		.frame_previous = 24,
		.frame_code = 32,
		.frame_position = 104,
		.frame_entry = 116,
		.entry_running = 1,
		.code_name = 112,
		.code_file = 104,
		.code_flags = 36,
		.code_first_line = 40,
		.code_lines = 120,
		OBJECTS(48, 72),
		.values = CPYTHON_VALUES_IN_DICT,
		.type_keys = 864,
		.frame_locals = 360,
	},
	[10 - FIRST_TABLED] = {
		.runtime_interpreters = 32,
		.interpreter_threads = 8,
		.frames = CPYTHON_CFRAMES,
		.thread_next = 8,
		.thread_interpreter = 16,
		.thread_id = 176,
		.thread_frame = 24,
		.thread_cframe = 48,
		.cframe_previous = 8,
		.frame_previous = 24,
		.frame_code = 32,
		.frame_position = 96,
		.frame_entry = 80,
		.entry_running = 0xff,
		.code_name = 112,
		.code_file = 104,
		.code_flags = 36,
		.code_first_line = 40,
		.code_lines = 120,
		OBJECTS(48, 72),
		.values = CPYTHON_VALUES_IN_DICT,
		.type_keys = 872,
		.frame_locals = 352,
	},
	[11 - FIRST_TABLED] = {
		.runtime_interpreters = 40,
		.interpreter_threads = 16,
		.frames = CPYTHON_FLAGGED_FRAMES,
		.thread_next = 8,
		.thread_interpreter = 16,
		.thread_id = 152,
		.thread_cframe = 56,
		.cframe_frame = 8,
		.cframe_previous = 16,
		.frame_previous = 48,
		.frame_code = 32,
		.frame_position = 56,
		.frame_entry = 68,
		.code_name = 128,
		.code_file = 112,
		.code_flags = 48,
		.code_first_line = 72,
		.code_lines = 136,
		.code_instructions = 184,
		OBJECTS(48, 72),
		.values = CPYTHON_VALUES_POINTER,
		.object_dict = -24,
		.type_keys = 872,
		.frame_locals = 72,
	},
	[12 - FIRST_TABLED] = {
		.runtime_interpreters = 40,
		.interpreter_threads = 72,
		.frames = CPYTHON_SHIM_FRAMES,
		.thread_next = 8,
		.thread_interpreter = 16,
		.thread_id = 136,
		.thread_cframe = 56,
		.cframe_previous = 8,
		.frame_previous = 8,
		.frame_position = 56,
		.frame_entry = 70,
		.shim_owner = SHIM_OWNER,
		.code_name = 128,
		.code_file = 112,
		.code_flags = 48,
		.code_first_line = 68,
		.code_lines = 136,
		.code_instructions = 192,
		OBJECTS(40, 56),
		.values = CPYTHON_VALUES_TAGGED,
		.object_dict = -24,
		.type_keys = 880,
		.frame_locals = 72,
	},
};

/*
 * _Py_DebugOffsets consists of 64-bit words: a cookie, the version, a free-threading flag, and then
 * a group of offsets for each structure, which starts with that structure's size. New releases
 * insert words in the middle. So this gives the word at which each group starts, and the index of
 * thread_id within its group.
 */
struct description {
	u8 interpreter, thread, frame, code, object, bytes, string;
	u8 thread_id;
	bool has_copies; /* a free-threaded build copies the instructions for each thread */
	u8 free_threaded_kind_shift;
	u16 type_keys; /* an offset that is not described, for a build with the GIL */
};

enum {
	WORD_COOKIE,
	WORD_VERSION,
	WORD_FREE_THREADED,
	WORD_RUNTIME
};

static const struct description described[] = {
	[13 - FIRST_DESCRIBED] = { 6, 19, 28, 34, 44, 64, 67, 5, false, 2, 880 },
	[14 - FIRST_DESCRIBED] = { 6, 22, 31, 39, 50, 74, 77, 5, true, 8, 880 },
	[15 - FIRST_DESCRIBED] = { 6, 22, 39, 47, 58, 86, 89, 8, true, 8, 888 },
};

static u64 word_at(struct cursor *words, size_t index)
{
	cursor_seek(words, index * sizeof(u64));
	return cursor_u64(words);
}

static bool has_cookie(struct cursor words)
{
	const char *cookie = cursor_bytes(&words, sizeof(u64));

	return cookie && !memcmp(cookie, "xdebugpy", sizeof(u64));
}

bool cpython_is_free_threaded(struct cursor runtime)
{
	return has_cookie(runtime) && word_at(&runtime, WORD_FREE_THREADED);
}

/*
 * Reads word @index of @group, which is the offset of a field of @size bytes. Fails the cursor
 * unless the field is aligned, lies inside its structure, and ends by @limit.
 */
static u64 offset_below(struct cursor *words, size_t group, size_t index, size_t size, u64 limit)
{
	u64 end = min(word_at(words, group), limit), offset = word_at(words, group + index);

	if (offset % size || offset >= end || end - offset < size)
		cursor_fail(words, "out of range");
	return offset;
}

static u8 near_offset(struct cursor *words, size_t group, size_t index, size_t size)
{
	return offset_below(words, group, index, size, CPYTHON_OBJECT_SIZE);
}

static u32 far_offset(struct cursor *words, size_t group, size_t index)
{
	return offset_below(words, group, index, sizeof(u64), UINT32_MAX);
}

static void read_threads(struct cpython_layout *layout, struct cursor *words,
			 const struct description *at)
{
	layout->runtime_interpreters = far_offset(words, WORD_RUNTIME, 2);
	layout->interpreter_next = far_offset(words, at->interpreter, 2);
	layout->interpreter_threads = far_offset(words, at->interpreter, 3);
	layout->thread_next = near_offset(words, at->thread, 2, 8);
	layout->thread_interpreter = near_offset(words, at->thread, 3, 8);
	layout->thread_frame = near_offset(words, at->thread, 4, 8);
	layout->thread_id = near_offset(words, at->thread, at->thread_id, 8);
}

static void read_frames(struct cpython_layout *layout, struct cursor *words,
			const struct description *at, bool is_free_threaded)
{
	layout->frames = CPYTHON_SHIM_FRAMES;
	layout->shim_owner = SHIM_OWNER;
	layout->frame_previous = near_offset(words, at->frame, 1, 8);
	layout->frame_code = near_offset(words, at->frame, 2, 8);
	layout->frame_position = near_offset(words, at->frame, 3, 8);
	layout->frame_locals = near_offset(words, at->frame, 4, 8);
	layout->frame_entry = near_offset(words, at->frame, 5, 1);

	layout->code_file = near_offset(words, at->code, 1, 8);
	layout->code_name = near_offset(words, at->code, 3, 8);
	layout->code_lines = near_offset(words, at->code, 4, 8);
	layout->code_first_line = near_offset(words, at->code, 5, 4);
	/* co_flags is not described, but comes right before co_argcount. */
	layout->code_flags = near_offset(words, at->code, 6, 4) - sizeof(u32);
	layout->code_instructions = offset_below(words, at->code, 9, 1, UINT16_MAX);

	if (is_free_threaded && at->has_copies) {
		layout->frame_copy = near_offset(words, at->frame, 7, 4);
		layout->code_copies = near_offset(words, at->code, 10, 8);
	}
}

/* sizeof(PyObject), which ends with the type. */
static u8 header_size(const struct cpython_layout *layout)
{
	return layout->object_type + sizeof(u64);
}

static void read_objects(struct cpython_layout *layout, struct cursor *words,
			 const struct description *at, bool is_free_threaded)
{
	/* What PyCompactUnicodeObject adds to PyASCIIObject: a UTF-8 copy, and its length. */
	const u8 utf8_size = 2 * sizeof(u64);

	layout->object_type = near_offset(words, at->object, 1, 8);
	layout->bytes_size = near_offset(words, at->bytes, 1, 8);
	layout->bytes_data = near_offset(words, at->bytes, 2, 1);
	layout->string_state = near_offset(words, at->string, 1, 4);
	layout->string_length = near_offset(words, at->string, 2, 8);
	layout->string_kind_shift = is_free_threaded ? at->free_threaded_kind_shift : 2;
	layout->string_ascii_data =
		offset_below(words, at->string, 3, 8, CPYTHON_MAX_STRING_HEADER - sizeof(u64));
	layout->string_other_data = layout->string_ascii_data + utf8_size;

	layout->values = CPYTHON_VALUES_INLINE;
	layout->object_dict = is_free_threaded ? -8 : -24;
	layout->type_keys = at->type_keys + header_size(layout) - GIL_HEADER_SIZE;
}

/* These fields are at the same distance from the object's header in every release. */
static void place_after_header(struct cpython_layout *layout)
{
	u8 header = header_size(layout);

	layout->int_digits = header + 8;
	layout->dict_keys = header + 16;
	layout->type_size = header + 16;
	layout->type_flags = header + 152;
	layout->type_dict = header + 272;
}

/*
 * The walker reads each object only up to the field that comes last in all known releases. This
 * checks that the other fields do come before that field.
 */
static bool is_in_order(const struct cpython_layout *layout)
{
	u8 frame_last = max(layout->frame_entry, layout->frame_position);
	u8 code_last = layout->code_copies ?: layout->code_lines;

	return layout->thread_frame && layout->frame_previous != layout->frame_code &&
	       layout->frame_previous < frame_last && layout->frame_code < frame_last &&
	       layout->frame_copy < frame_last && layout->object_type < layout->code_first_line &&
	       layout->code_first_line < code_last && layout->code_name < code_last &&
	       layout->code_file < code_last && layout->code_lines <= code_last &&
	       code_last < layout->code_instructions && layout->object_type < layout->bytes_size &&
	       layout->bytes_size < layout->bytes_data &&
	       layout->string_length + sizeof(u64) < layout->string_state &&
	       layout->string_state < layout->string_ascii_data;
}

static bool read_debug_offsets(struct cpython_layout *layout, u32 version, struct cursor words,
			       const struct description *at)
{
	bool is_free_threaded = cpython_is_free_threaded(words);

	if (!has_cookie(words) || word_at(&words, WORD_VERSION) != version)
		return false;
	read_threads(layout, &words, at);
	read_frames(layout, &words, at, is_free_threaded);
	read_objects(layout, &words, at, is_free_threaded);
	return !words.error && is_in_order(layout);
}

const char *cpython_fill_layout(struct cpython_layout *layout, u32 version, struct cursor runtime)
{
	u32 minor = version >> 16 & 0xff, level = version >> 4 & 0xf;

	if (version < PYTHON(FIRST_TABLED) ||
	    version >= PYTHON(FIRST_DESCRIBED + ARRAY_SIZE(described)))
		return "this version of CPython is not known";
	if (level < RELEASE_CANDIDATE)
		return "the alpha and beta versions of CPython are not known";
	if (minor < FIRST_DESCRIBED)
		memcpy(layout, &tabled[minor - FIRST_TABLED], sizeof(*layout));
	else if (!read_debug_offsets(layout, version, runtime, &described[minor - FIRST_DESCRIBED]))
		return "this CPython's _Py_DebugOffsets is not as its version's should be";
	place_after_header(layout);
	return NULL;
}
