/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The walk of the sampled thread's own CPython frames, whether or not it holds the lock. */
#pragma once

#include "bpf/interp.h"

#define CPYTHON_MAX_THREADS 8192 /* and interpreters, in all */
#define CPYTHON_MAX_STATES \
	3 /* that have frames, of one thread: one for each interpreter it is in */

/* A thread's ID is pthread_self(), which is at the thread pointer or this far below at most. */
#define MAX_PTHREAD_SIZE 4096

/* The frames of calls from Python to Python lie back to back. */
#define MAX_FRAME_STRIDE 1024

#define HASHED_TEXT_WORDS 12
#define MAX_STRING_LENGTH (1 << 20) /* a name that claims more is not one */

#define ALWAYS_CHECKED_FRAMES 4
#define MAX_TRUST_NSEC 50000000

#define CPYTHON_FRAMES_PER_ROUND 4

#define OWNED_BY_GENERATOR 1

/*
 * By the remainder of a thread's ID, where its state in the main interpreter was last found. It is
 * checked at each use.
 */
static __u64 cpython_threads[4096];

/*
 * Whether @thread is the sampled thread's state and is in a call, in which case this sets the first
 * frame. It leaves the state in w->object.
 */
__noinline int cpython_try_thread(struct interp_walker *w, __u64 thread)
{
	const struct cpython_layout *layout;
	struct cpython_walk *walk;

	if (!w)
		return false;
	layout = &w->layout.cpython;
	walk = &w->cpython;
	if (!read_object(w->object, thread, CPYTHON_OBJECT_SIZE) ||
	    w->thread_pointer - field(__u64, w->object, layout->thread_id) > MAX_PTHREAD_SIZE)
		return false;

	walk->cframe = layout->thread_cframe ? field(__u64, w->object, layout->thread_cframe) : 0;
	walk->frame = layout->thread_frame ? field(__u64, w->object, layout->thread_frame) :
					     read_word(w, walk->cframe + layout->cframe_frame);
	return walk->frame ||
	       (walk->cframe && read_word(w, walk->cframe + layout->cframe_previous));
}

static __always_inline __u64 *cpython_thread_slot(struct interp_walker *w)
{
	return &cpython_threads[w->tid % (sizeof(cpython_threads) / sizeof(*cpython_threads))];
}

static long cpython_search_threads(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;

	if (!walk->thread) {
		if (!walk->interpreter)
			return 1;
		walk->thread = read_word(w, walk->interpreter + layout->interpreter_threads);
		walk->interpreter = read_word(w, walk->interpreter + layout->interpreter_next);
		return 0;
	}
	if (!cpython_try_thread(w, walk->thread)) {
		walk->thread = field(__u64, w->object, layout->thread_next);
		return 0;
	}
	if (!walk->interpreter)
		*cpython_thread_slot(w) = walk->thread;
	walk->has_thread = true;
	return 1;
}

/*
 * Moves on to the thread's state in the next interpreter that has one. They are listed from the
 * newest to the main one, which is the order in which a stack has them.
 */
static __always_inline bool cpython_next_state(struct interp_walker *w)
{
	w->cpython.has_thread = false;
	w->cpython.thread = 0;
	if (w->cpython.interpreter)
		bpf_loop(CPYTHON_MAX_THREADS, cpython_search_threads, &w, 0);
	return w->cpython.has_thread;
}

/* Finds the state without a search, if it is where it was and the main interpreter is alone. */
static __always_inline bool cpython_only_state(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 last = *cpython_thread_slot(w), runtime = w->bias + layout->runtime;

	if (layout->runtime_pointer)
		runtime = read_word(w, w->bias + layout->runtime_pointer);
	w->cpython = (struct cpython_walk){
		.interpreter = read_word(w, runtime + layout->runtime_interpreters),
	};
	if (!last || !cpython_try_thread(w, last) ||
	    field(__u64, w->object, layout->thread_interpreter) != w->cpython.interpreter)
		return false;
	w->cpython.interpreter = 0;
	return true;
}

struct cpython_text {
	__u64 offset; /* of the characters, in the string */
	__u64 size;
	__u32 width; /* 0 if it is not a compact string, as those of code objects are */
};

/* Of the string whose start is in w->text. */
static __always_inline struct cpython_text cpython_text(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u32 state =
		field(__u32, w->text, layout->string_state) >> (layout->string_kind_shift & 31);
	__u64 length = field(__u64, w->text, layout->string_length);
	__u32 width = state & 8 && length <= MAX_STRING_LENGTH ? state & 7 : 0;

	return (struct cpython_text){
		.offset = state & 16 ? layout->string_ascii_data : layout->string_other_data,
		.size = length * width,
		.width = width,
	};
}

/* Of the start of the @size bytes at @offset in w->text. */
static __always_inline __u64 cpython_hash_start(struct interp_walker *w, __u64 offset, __u64 size)
{
	__u64 hash = size;

	for (__u64 done = 0; done < HASHED_TEXT_WORDS * 8 && done < size; done += 8) {
		__u64 word = field(__u64, w->text, offset + done), left = size - done;

		hash = mix(hash, left < 8 ? word << (64 - 8 * left) : word);
	}
	return hash;
}

/* Leaves a hash of a line table in w->word. The same source, compiled again, may have moved. */
__noinline int cpython_hash_lines(struct interp_walker *w, __u64 bytes)
{
	if (!w || !read_object(w->text, bytes,
			       w->layout.cpython.bytes_data + HASHED_TEXT_WORDS * sizeof(__u64)))
		return false;
	w->word = cpython_hash_start(w, w->layout.cpython.bytes_data,
				     field(__u64, w->text, w->layout.cpython.bytes_size));
	return true;
}

/* Leaves a hash of a string's content in w->word: Python's own, or if it has none, one of its
 * start. */
__noinline int cpython_hash_string(struct interp_walker *w, __u64 string)
{
	struct cpython_text text;
	__u64 hash;

	if (!w ||
	    !read_object(w->text, string,
			 w->layout.cpython.string_other_data + HASHED_TEXT_WORDS * sizeof(__u64)))
		return false;
	text = cpython_text(w);
	hash = field(__u64, w->text, w->layout.cpython.string_length + sizeof(__u64));
	if (hash == -1ULL)
		hash = cpython_hash_start(w, text.offset, text.size);
	w->word = mix(hash, text.size);
	return text.width != 0;
}

__noinline int cpython_add_string(struct interp_walker *w, __u32 part, __u64 string)
{
	struct cpython_text text;

	if (!w || !read_object(w->text, string, w->layout.cpython.string_other_data))
		return false;
	text = cpython_text(w);
	return add_note_part(w, part, string + text.offset, text.size, text.width);
}

/* The start of a table that is too long still serves the start of the code. */
static __always_inline bool cpython_add_lines(struct interp_walker *w, __u64 bytes)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 size = read_word(w, bytes + layout->bytes_size);

	return add_note_part(w, CODE_LINES, bytes + layout->bytes_data,
			     size < MAX_CODE_PART ? size : MAX_CODE_PART, 0);
}

static __always_inline bool cpython_is_code_type(struct interp_walker *w, __u64 type)
{
	const struct cpython_layout *layout = &w->layout.cpython;

	return type == w->bias + layout->code_type ||
	       (layout->code_type_pointer &&
		type == read_word(w, w->bias + layout->code_type_pointer));
}

/*
 * Code objects are freed, and the next one gets the same address, as do its strings. So its ID
 * comes from what the strings say, and not only from where they are.
 */
__noinline int cpython_identify_code(struct interp_walker *w)
{
	const struct cpython_layout *layout;
	__u64 name, file, lines, hash;
	struct cpython_walk *walk;
	__u32 first_line;

	if (!w)
		return false;
	layout = &w->layout.cpython;
	walk = &w->cpython;
	if (!cpython_is_code_type(w, field(__u64, w->object, layout->object_type)))
		return false;
	name = field(__u64, w->object, layout->code_name);
	file = field(__u64, w->object, layout->code_file);
	lines = field(__u64, w->object, layout->code_lines);
	first_line = field(__u32, w->object, layout->code_first_line);

	if (file != walk->file) {
		if (!cpython_hash_string(w, file))
			return false;
		walk->file = file;
		walk->file_hash = w->word;
	}
	if (!cpython_hash_string(w, name))
		return false;
	hash = mix(mix(w->word, walk->file_hash), walk->code + first_line);
	if (settings.lines) {
		if (!cpython_hash_lines(w, lines))
			return false;
		hash = mix(hash, w->word);
	}

	return set_code(w, hash, first_line) ||
	       (cpython_add_string(w, CODE_NAME, name) && cpython_add_string(w, CODE_FILE, file) &&
		(!settings.lines || cpython_add_lines(w, lines)) && send_note(w));
}

/* Of the code object in w->object. */
static __always_inline __u64 cpython_code_shape(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 shape = mix(w->cpython.code + globals.code_epoch, w->pid);

	shape = mix(shape, field(__u64, w->object, layout->code_name));
	shape = mix(shape, field(__u64, w->object, layout->code_file));
	shape = mix(shape, field(__u64, w->object, layout->code_lines));
	return mix(shape, field(__u32, w->object, layout->code_first_line));
}

/*
 * Reading every frame's strings would nearly double the cost of a sample. So beyond the first
 * frames, an object whose own fields are unchanged is taken at its word, for a 64th of the time for
 * which its strings have been seen to stay the same. Code that comes and goes never earns that.
 */
static __always_inline bool cpython_read_code(struct interp_walker *w, __u64 code)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	struct steady_code *steady = &w->steady[mix(0, code) >> (64 - STEADY_CODE_BITS)];
	__u64 now = w->header.time, shape, trust;

	if (!read_object(w->object, code,
			 (layout->code_copies ?: layout->code_lines) + sizeof(__u64)))
		return false;
	w->cpython.code = code;
	w->cpython.copies = field(__u64, w->object, layout->code_copies);
	shape = cpython_code_shape(w);
	if (shape == steady->shape && now < steady->trusted_until &&
	    w->depth >= ALWAYS_CHECKED_FRAMES) {
		w->code_id = steady->id;
		return true;
	}

	if (!cpython_identify_code(w))
		return false;
	if (shape != steady->shape || w->code_id != steady->id)
		*steady = (struct steady_code){ shape, w->code_id, now, 0 };
	trust = (now - steady->first_seen) / 64;
	steady->trusted_until = now + (trust < MAX_TRUST_NSEC ? trust : MAX_TRUST_NSEC);
	return true;
}

/* The bytes of the frame in hand. Once two frames are seen to be neighbours, the rest are read at
 * once. */
static __always_inline const void *cpython_frame_bytes(struct interp_walker *w, __u64 size)
{
	struct cpython_walk *walk = &w->cpython;
	__u64 offset = walk->frame - w->window_start;

	if (offset < w->window_size)
		return (void *)w->window + (offset & (INTERP_WINDOW_SIZE - sizeof(__u64)));
	if (walk->last_frame - walk->frame > MAX_FRAME_STRIDE ||
	    w->layout.cpython.frames < CPYTHON_FLAGGED_FRAMES)
		return read_object(w->text, walk->frame, size) ? w->text : NULL;

	offset = walk->frame & (INTERP_WINDOW_SIZE - sizeof(__u64));
	w->window_start = walk->frame - offset;
	w->window_size = 0;
	if (bpf_probe_read_user(w->window, offset + (size & (INTERP_OBJECT_SIZE - 1)),
				(void *)w->window_start))
		return NULL;
	w->window_size = offset + 1;
	return (void *)w->window + offset;
}

/*
 * Moves on to the cframe of the eval call before the one that ends here, and checks that the frames
 * lead there too. The first cframe of all belongs to no call.
 */
static __always_inline bool cpython_leave_call(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;

	if (!walk->cframe)
		return true;
	walk->cframe = read_word(w, walk->cframe + layout->cframe_previous);
	return walk->cframe && (layout->frames == CPYTHON_CFRAMES ||
				read_word(w, walk->cframe + layout->cframe_frame) == walk->frame);
}

/* By 3.11's owner or 3.10's f_gen, which follow the entry field. 3.9's f_executing needs no help.
 */
static __always_inline bool cpython_is_generator(const struct cpython_layout *layout,
						 const void *frame)
{
	if (layout->frames == CPYTHON_FLAGGED_FRAMES)
		return field(__u8, frame, layout->frame_entry + 1) == OWNED_BY_GENERATOR;
	return layout->frames == CPYTHON_HEAP_FRAMES ||
	       field(__u64, frame, layout->frame_entry + sizeof(__u64));
}

enum cpython_found {
	FOUND_NONSENSE,
	FOUND_FRAME = 1,
	FOUND_ENTRY = 2, /* with FOUND_FRAME, or alone for a shim */
};

/* Reads the frame in hand and moves on to the one before it. */
static __always_inline int cpython_read_frame(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;
	bool is_generator, is_delegating;
	__u64 code, start, copy, size;
	const void *frame;
	__u8 entry;

	size = (layout->frame_entry > layout->frame_position ? layout->frame_entry :
							       layout->frame_position) +
	       sizeof(__u64);
	frame = walk->frame % sizeof(__u64) ? NULL : cpython_frame_bytes(w, size);
	if (!frame)
		return FOUND_NONSENSE;
	code = field(__u64, frame, layout->frame_code) & ~3ULL;
	entry = field(__u8, frame, layout->frame_entry);
	is_generator = cpython_is_generator(layout, frame);
	/* throw() links in a generator that is awaiting another, with no eval call of its own. */
	is_delegating = layout->frames < CPYTHON_FLAGGED_FRAMES && is_generator && w->depth &&
			entry != layout->entry_running;
	copy = layout->frame_copy ? field(__u32, frame, layout->frame_copy) : 0;
	walk->position = layout->frames < CPYTHON_FLAGGED_FRAMES ?
				 field(__u32, frame, layout->frame_position) :
				 field(__u64, frame, layout->frame_position);
	walk->entry = walk->frame;
	walk->frame = field(__u64, frame, layout->frame_previous);
	if (layout->frames == CPYTHON_SHIM_FRAMES && entry >= layout->shim_owner)
		return cpython_leave_call(w) ? FOUND_ENTRY : FOUND_NONSENSE;
	walk->last_frame = walk->entry;
	/* Older releases do not give it a caller either, and then it has no place at all. */
	if (is_delegating && !walk->frame)
		return FOUND_ENTRY;

	if (code != walk->code && !cpython_read_code(w, code))
		return FOUND_NONSENSE;
	if (layout->frames >= CPYTHON_FLAGGED_FRAMES) {
		start = code + layout->code_instructions;
		if (settings.lines && copy)
			start = read_word(w, walk->copies + (1 + copy) * sizeof(__u64));
		walk->position -= start;
	}
	if (is_delegating || layout->frames == CPYTHON_SHIM_FRAMES ||
	    (layout->frames == CPYTHON_FLAGGED_FRAMES && !entry))
		return FOUND_FRAME;
	walk->entry = walk->cframe;
	if (cpython_leave_call(w))
		return FOUND_FRAME | FOUND_ENTRY;
	/* In 3.11 a delegating generator has the is_entry of the last time that it ran. */
	walk->cframe = walk->entry;
	return layout->frames == CPYTHON_FLAGGED_FRAMES && is_generator ? FOUND_FRAME :
									  FOUND_NONSENSE;
}

/* Brent's way: the mark moves on at each power of two, so a circle of any length comes back to it.
 */
static __always_inline bool cpython_is_circling(struct cpython_walk *walk)
{
	__u64 steps = walk->steps++;

	if (walk->frame == walk->mark)
		return true;
	if (!(steps & (steps - 1)))
		walk->mark = walk->frame;
	return false;
}

/* Returns whether the walk has ended. */
static __always_inline bool cpython_walk_frame(struct scratch *scratch)
{
	struct cpython_walk *walk = &scratch->walker.cpython;
	int found =
		cpython_is_circling(walk) ? FOUND_NONSENSE : cpython_read_frame(&scratch->walker);

	if (!found)
		return true;
	if (found & FOUND_FRAME && !add_frame(scratch, walk->position)) {
		walk->is_sound = true;
		return true;
	}
	if (found & FOUND_ENTRY && !add_item(scratch, ITEM_ENTRY, walk->entry, 0))
		return true;
	walk->is_sound = !walk->frame && found & FOUND_ENTRY;
	return !walk->frame;
}

static long cpython_walk_round(__u32 round, struct scratch **context)
{
#pragma nounroll
	for (int i = 0; i < CPYTHON_FRAMES_PER_ROUND; i++)
		if (cpython_walk_frame(*context))
			return 1;
	return 0;
}

static __always_inline bool cpython_walk_frames(struct scratch *scratch)
{
	scratch->walker.cpython.is_sound = false;
	scratch->walker.cpython.mark = 0;
	scratch->walker.cpython.steps = 0;
	bpf_loop(2 * settings.max_depth / CPYTHON_FRAMES_PER_ROUND + 2, cpython_walk_round,
		 &scratch, 0);
	return scratch->walker.cpython.is_sound;
}

/*
 * As an eval call starts and ends, its cframe and its frame are linked and unlinked some
 * instructions apart, and meanwhile disagree. The second try leaves that call out.
 */
static __always_inline bool cpython_walk_state(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;
	__u64 cframe = walk->cframe, frame = walk->frame, nr_words = scratch->nr_words;
	__u32 nr_items = scratch->sample.nr_items, depth = w->depth;

	if (cpython_walk_frames(scratch))
		return true;
	if (!cframe)
		return false;

	scratch->nr_words = nr_words;
	scratch->sample.nr_items = nr_items;
	w->depth = depth;
	walk->code = 0;
	if (layout->frames == CPYTHON_CFRAMES) {
		walk->cframe = cframe;
		walk->frame = read_word(w, frame + layout->frame_previous);
	} else {
		walk->cframe = read_word(w, cframe + layout->cframe_previous);
		walk->frame = read_word(w, walk->cframe + layout->cframe_frame);
	}
	return !walk->frame || cpython_walk_frames(scratch);
}

static __always_inline bool walk_cpython(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;

	if (!cpython_only_state(w) && !cpython_next_state(w))
		return false;
	for (int i = 0; i < CPYTHON_MAX_STATES; i++) {
		if (!cpython_walk_state(scratch))
			return false;
		if (w->depth > settings.max_depth || !cpython_next_state(w))
			break;
	}
	return true;
}
