// SPDX-License-Identifier: BSD-2-Clause
/*
 * The runtime for any interpreter that includes bpfprof.h. Its file is recognised by an ELF note,
 * which strip leaves in place.
 */
#include <stdio.h>

#include "runtime/registered/splice.h"
#include "runtime/runtime.h"

#define NOTE_NAME "bpfprof"
#define NOTE_VERSION 1 /* the note's type */
#define MAX_NOTE_SEGMENTS 64
#define MAX_NOTE_SEGMENT_SIZE MiB /* bytes searched in each segment */

/*
 * The note's descriptor holds the distance from itself to the struct registered_process. The note
 * is aligned to 4 bytes whatever its segment says: mold 1.10 puts notes of both alignments in one
 * segment.
 */
static void search_notes(struct elf_file *file, const GElf_Phdr *segment, struct runtime *runtime)
{
	Elf_Data *notes = elf_read(file, segment->p_offset,
				   min(segment->p_filesz, MAX_NOTE_SEGMENT_SIZE), ELF_T_NHDR);
	size_t next = 0, name, value;
	GElf_Nhdr note;

	while (notes && runtime->release != NOTE_VERSION &&
	       (next = gelf_getnote(notes, next, &note, &name, &value))) {
		const u8 *bytes = notes->d_buf;
		struct cursor distance = cursor_over(bytes + value, note.n_descsz);

		if (note.n_namesz != sizeof(NOTE_NAME) ||
		    memcmp(bytes + name, NOTE_NAME, sizeof(NOTE_NAME)) != 0)
			continue;
		runtime->layout.registered.process =
			segment->p_vaddr + value + cursor_signed(&distance, sizeof(u32));
		if (!distance.error)
			runtime->release = note.n_type;
	}
}

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	int segments = 0;

	vec_for_each(segment, &file->segments)
		if (segment->p_type == PT_NOTE && segments++ < MAX_NOTE_SEGMENTS)
			search_notes(file, segment, runtime);
	if (!runtime->release)
		return false;
	snprintf(runtime->version, sizeof(runtime->version), "version %u", runtime->release);
	if (runtime->release != NOTE_VERSION)
		runtime->problem = "its bpfprof.h is newer than this bpfprof";
	return true;
}

static size_t read_eval_list(const struct runtime *runtime, u64 bias, struct memory memory,
			     u64 words[1 + MAX_EVAL_LIST])
{
	u64 list = bias + runtime->layout.registered.process + sizeof(struct registered_process);

	words[0] = bias;
	if (!memory_read(memory, words + 1, REGISTERED_MAX_EVAL * sizeof(u64), list))
		return 0;
	return 1 + REGISTERED_MAX_EVAL;
}

/* Reading also faults the pages in, so that BPF can read the other names in them itself. */
static bool fetch_code(struct code *code, struct memory memory, const struct runtime_sample *sample)
{
	struct registered_unread unread;
	struct registered_code fetched;

	if (code->lines_size != sizeof(unread))
		return true;
	memcpy(&unread, code->lines, sizeof(unread));
	if (unread.code) {
		if (!memory_read(memory, &fetched, sizeof(fetched), unread.code))
			return false;
		unread.name = fetched.name;
		unread.file = fetched.file;
		code->first_line = fetched.first_line;
	}
	return (!unread.name || fetch_code_text(memory, unread.name, MAX_CODE_TEXT, &code->name)) &&
	       (!unread.file || fetch_code_text(memory, unread.file, MAX_CODE_TEXT, &code->file));
}

static u32 line_at(const struct runtime *runtime, const struct code *code, u32 position)
{
	u32 line = position ?: code->first_line;

	return line > INT32_MAX ? 0 : line;
}

const struct runtime_type registered_runtime = {
	.name = "bpfprof.h",
	.title = "a program that includes bpfprof.h",
	.kind = RUNTIME_registered,
	.detect = detect,
	.fetch_code = fetch_code,
	.splice = registered_splice,
	.line_at = line_at,
	.read_eval_list = read_eval_list,
};
