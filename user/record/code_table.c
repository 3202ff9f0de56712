// SPDX-License-Identifier: BSD-2-Clause
#include "record/code_table.h"

#include "base/clock.h"
#include "base/utf8.h"

/* Bounds our memory for a program that compiles new code all the time. */
#define MAX_GENERATION_SIZE (16 * MiB)
#define ENTRY_OVERHEAD 512

struct code_entry {
	struct code code;
	bool is_finished;
	u32 failed_pid;	      /* the last process for which fetch_code() failed */
	struct u64map frames; /* a frame's ID plus one, by position */
};

static void free_entries(struct u64map *entries)
{
	u64map_for_each(slot, entries) {
		struct code_entry *entry = slot->pointer;

		free(entry->code.name);
		free(entry->code.file);
		free(entry->code.scope);
		free(entry->code.lines);
		u64map_deinit(&entry->frames);
		free(entry);
	}
	u64map_deinit(entries);
}

void code_table_deinit(struct code_table *table)
{
	free_entries(&table->current);
	free_entries(&table->previous);
}

void code_table_forget_frames(struct code_table *table)
{
	u64map_for_each(slot, &table->current)
		u64map_deinit(&((struct code_entry *)slot->pointer)->frames);
	u64map_for_each(slot, &table->previous)
		u64map_deinit(&((struct code_entry *)slot->pointer)->frames);
}

void code_table_add(struct code_table *table, const struct code_note *note)
{
	const u8 *name = (const u8 *)(note + 1), *file = name + note->sizes[CODE_NAME];
	const u8 *scope = file + note->sizes[CODE_FILE], *lines = scope + note->sizes[CODE_SCOPE];
	struct code_entry *entry;

	if (u64map_get(&table->current, note->id))
		return;
	if (table->current_size > MAX_GENERATION_SIZE) {
		source_notify(table->source, resend_code);
		free_entries(&table->previous);
		table->previous = table->current;
		table->current = (struct u64map){};
		table->current_size = 0;
	}
	table->current_size += ENTRY_OVERHEAD + (lines - name) + note->sizes[CODE_LINES];
	entry = xcalloc(1, sizeof(*entry));
	entry->code = (struct code){
		.name = decode_text(name, note->sizes[CODE_NAME], note->widths[CODE_NAME]),
		.file = decode_text(file, note->sizes[CODE_FILE], note->widths[CODE_FILE]),
		.scope = decode_text(scope, note->sizes[CODE_SCOPE], note->widths[CODE_SCOPE]),
		.first_line = note->first_line,
		.flags = note->flags,
		.lines = xmemdup(lines, note->sizes[CODE_LINES]),
		.lines_size = note->sizes[CODE_LINES],
	};
	u64map_insert(&table->current, note->id)->pointer = entry;
}

static bool finish(struct code_table *table, struct code_entry *entry,
		   const struct runtime_sample *sample)
{
	const struct runtime *runtime = sample->mapped->runtime;
	const struct process *process = sample->process;
	const struct runtime_type *type = runtime->type;
	size_t sent = entry->code.lines_size;

	if (entry->failed_pid == process->pid ||
	    (type->fetch_code &&
	     !type->fetch_code(&entry->code, memory_of(process->pid, now_ns()), sample))) {
		entry->failed_pid = process->pid;
		return false;
	}
	table->current_size += max(entry->code.lines_size, sent) - sent;
	entry->is_finished = true;
	entry->code.short_file = entry->code.short_file ?: entry->code.file;
	entry->code.program_start = process->program_start;
	if (type->finish_code)
		type->finish_code(runtime, &entry->code, process_root(process));
	return true;
}

static u32 add_frame(struct code_table *table, const struct runtime *runtime,
		     const struct code *code, u32 position)
{
	struct frame frame = {
		.kind = FRAME_INTERPRETED,
		.role = code->is_plumbing ? ROLE_PLUMBING : ROLE_NONE,
		.name = profile_add_string(table->profile, *code->name ? code->name : "[unknown]"),
		.file = profile_add_string(table->profile, code->file),
		.short_file = profile_add_string(table->profile, code->short_file),
	};

	if (table->lines)
		frame.line = runtime->type->line_at ?
				     runtime->type->line_at(runtime, code, position) :
				     position;
	return profile_add_frame(table->profile, frame);
}

static struct code_entry *find_entry(const struct code_table *table, u64 id)
{
	return u64map_get_pointer(&table->current, id) ?: u64map_get_pointer(&table->previous, id);
}

const char *code_table_name(const struct code_table *table, u64 id)
{
	const struct code_entry *entry = find_entry(table, id);

	return entry ? entry->code.name : NULL;
}

u32 code_table_frame(struct code_table *table, const struct runtime_sample *sample,
		     const struct interp_item *item)
{
	struct code_entry *entry = find_entry(table, item->value);
	struct u64map_slot *slot;

	if (!entry || (!entry->is_finished && !finish(table, entry, sample)))
		return UNKNOWN_CODE;
	if (entry->code.hidden)
		return NO_FRAME;
	slot = u64map_insert(&entry->frames, table->lines ? item->detail : 0);
	if (!slot->value)
		slot->value =
			add_frame(table, sample->mapped->runtime, &entry->code, item->detail) +
			1ULL;
	return slot->value - 1;
}
