/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Walks the frames that an interpreter lists through bpfprof.h. */
#pragma once

#include "bpf/runtime/interp.h"

#define REGISTERED_WINDOW_CALLS (INTERP_WINDOW_SIZE / sizeof(struct registered_call))
#define REGISTERED_MAX_DEAD 16384 /* abandoned calls that one walk may skip */
#define REGISTERED_PIECE (INTERP_OBJECT_SIZE - sizeof(__u64))

/*
 * A hash of the generation and the time at which each eval list was last sent, indexed by a hash of
 * its process and module.
 */
static __u64 registered_lists[4096];

/*
 * Sends the list of eval functions when it has changed, and again about every second in case user
 * space has dropped it.
 */
static __always_inline void registered_send_list(struct scratch *scratch, __u64 functions)
{
	struct interp_walker *w = &scratch->walker;
	struct registered_walk *walk = &w->registered;
	__u64 *last = &registered_lists[mix(scratch->sample.pid, functions) %
					(sizeof(registered_lists) / sizeof(*registered_lists))];
	__u64 epoch = mix(mix(walk->epoch, functions), walk->process.generation);

	if (*last == epoch)
		return;
	walk->list.note =
		(struct process_note){ w->header, scratch->sample.pid,
				       sizeof(walk->list.bias) + sizeof(walk->list.functions) };
	walk->list.note.header.type = RECORD_EVAL_LIST;
	walk->list.bias = w->bias;
	if (!bpf_probe_read_user(walk->list.functions, sizeof(walk->list.functions),
				 (void *)functions) &&
	    !bpf_ringbuf_output(current_ring(), &walk->list, sizeof(walk->list), BPF_RB_NO_WAKEUP))
		*last = epoch;
}

/* Adds the next piece of a string to its hash and size. Returns whether more follows. */
__noinline int registered_hash_piece(struct interp_walker *w, struct registered_text *text)
{
	__u64 hash;
	long size;

	if (!w || !text)
		return false;
	size = bpf_probe_read_user_str(w->text, REGISTERED_PIECE + 1,
				       (void *)(text->address + text->size)) -
	       1;
	if (size < 0) {
		*text = (struct registered_text){ .address = text->address,
						  .hash = mix(w->registered.epoch, text->address),
						  .unread = text->address };
		return false;
	}
	hash = text->hash;
	for (long done = 0; done < (long)REGISTERED_PIECE && done < size; done += 8) {
		__u64 word = field(__u64, w->text, done), left = size - done;

		hash = mix(hash, left < 8 ? word << (64 - 8 * left) : word);
	}
	text->hash = hash;
	text->size += size;
	return size == REGISTERED_PIECE;
}

static __always_inline void registered_hash_text(struct interp_walker *w,
						 struct registered_text *text, __u64 address)
{
	if (text->address == address)
		return;
	*text = (struct registered_text){ .address = address };
	for (__u32 done = 0; address && done < MAX_CODE_TEXT; done += REGISTERED_PIECE)
		if (!registered_hash_piece(w, text))
			break;
}

__noinline int registered_send_code(struct interp_walker *w, __u64 unread_code)
{
	struct registered_unread unread;
	struct registered_walk *walk;

	if (!w)
		return false;
	walk = &w->registered;
	if (!add_note_part(w, CODE_NAME, walk->name.address, walk->name.size, 0) ||
	    !add_note_part(w, CODE_FILE, walk->file.address, walk->file.size, 0))
		return false;
	unread = (struct registered_unread){ unread_code, walk->name.unread, walk->file.unread };
	if (unread.code | unread.name | unread.file) {
		*(struct registered_unread *)note_end(w) = unread;
		w->note.sizes[CODE_LINES] = sizeof(unread);
	}
	return send_note(w);
}

/* A struct bpfprof_code may be freed and reused, so its ID is a hash of its contents. */
__noinline int registered_read_code(struct interp_walker *w, __u64 address)
{
	struct registered_walk *walk;
	__u64 unread = 0, hash;

	if (!w)
		return false;
	walk = &w->registered;
	/* A read that fails leaves zeros. */
	if (bpf_probe_read_user(&walk->code, sizeof(walk->code), (void *)address))
		unread = address;
	walk->code_address = address;
	registered_hash_text(w, &walk->name, walk->code.name);
	registered_hash_text(w, &walk->file, walk->code.file);
	hash = mix(mix(mix(RUNTIME_registered, walk->name.hash), walk->file.hash),
		   unread ? mix(walk->epoch, unread) : walk->code.first_line);
	return set_code(w, hash, walk->code.first_line) || registered_send_code(w, unread);
}

/* Takes the next call towards the root, or returns NULL if it cannot be read. */
static __always_inline const struct registered_call *registered_next_call(struct interp_walker *w)
{
	struct registered_walk *walk = &w->registered;
	__u64 index = --walk->thread.depth, size = sizeof(struct registered_call);
	__u64 slot = index % REGISTERED_WINDOW_CALLS;

	if ((!w->window_size || slot == REGISTERED_WINDOW_CALLS - 1) &&
	    bpf_probe_read_user(w->window, (slot + 1) * size,
				(void *)(walk->thread.calls + (index - slot) * size)))
		return NULL;
	w->window_size = INTERP_WINDOW_SIZE;
	return (const struct registered_call *)w->window + slot;
}

static __always_inline bool registered_is_local(const struct registered_call *call)
{
	return call->anchor - call->frame < REGISTERED_REACH;
}

/*
 * Returns whether the call's frame lies in the dead part of the stack, below @sp. A leaf function
 * may have its anchor just below @sp.
 */
static __always_inline bool registered_is_dead(const struct registered_call *call, __u64 sp)
{
	if (registered_is_local(call))
		return call->anchor + sizeof(__u64) < sp;
	return call->frame - call->anchor < REGISTERED_REACH && call->frame < sp;
}

static __always_inline bool registered_end_group(struct scratch *scratch)
{
	struct registered_walk *walk = &scratch->walker.registered;

	return !walk->anchor || add_item(scratch, ITEM_ENTRY, walk->anchor, walk->return_address);
}

/* Returns whether the walk goes on. */
static __always_inline bool registered_add_call(struct scratch *scratch,
						const struct registered_call *call)
{
	struct interp_walker *w = &scratch->walker;
	struct registered_walk *walk = &w->registered;
	__u64 anchor = call->anchor | registered_is_local(call);
	__u32 line = 0;

	if ((anchor != walk->anchor || (__u32)call->return_address != walk->return_address ||
	     w->depth == settings.max_depth) &&
	    !registered_end_group(scratch))
		return false;
	walk->anchor = anchor;
	walk->return_address = call->return_address;

	if ((call->code != walk->code_address || !w->depth) && !registered_read_code(w, call->code))
		return false;
	if (settings.lines)
		line = read_word(w, call->frame);
	if (add_frame(scratch, line))
		return true;
	walk->is_sound = w->depth > settings.max_depth;
	return false;
}

static long registered_walk_call(__u32 step, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct registered_walk *walk = &scratch->walker.registered;
	const struct registered_call *call;

	if (!walk->thread.depth) {
		walk->is_sound = registered_end_group(scratch);
		return 1;
	}
	call = registered_next_call(&scratch->walker);
	if (!call || !call->frame || !call->anchor || call->anchor % sizeof(__u64))
		return 1;
	return !registered_is_dead(call, walk->sp) && !registered_add_call(scratch, call);
}

static __always_inline bool registered_walk_thread(struct scratch *scratch)
{
	const struct sample *sample = &scratch->sample;
	struct interp_walker *w = &scratch->walker;
	struct registered_walk *walk = &w->registered;
	__u64 process = w->bias + w->layout.registered.process;

	if (bpf_probe_read_user(&walk->process, sizeof(walk->process), (void *)process))
		return false;
	walk->epoch = mix(mix(mix(sample->pid, sample->image.start_time), sample->image.exec_count),
			  w->header.time >> 30);
	registered_send_list(scratch, process + sizeof(walk->process));
	if (!walk->process.has_threads)
		return true;
	if (bpf_probe_read_user(&walk->thread, sizeof(walk->thread),
				(void *)(w->thread.pointer + walk->process.thread_offset)) ||
	    walk->thread.depth > walk->thread.capacity ||
	    walk->thread.capacity > REGISTERED_MAX_DEPTH)
		return false;

	walk->sp = w->thread.live_stack;
	walk->name = walk->file = (struct registered_text){};
	walk->anchor = 0;
	walk->is_sound = false;
	bpf_loop(settings.max_depth + REGISTERED_MAX_DEAD, registered_walk_call, &scratch, 0);
	return walk->is_sound;
}
