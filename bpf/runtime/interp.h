/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Helpers for the interpreters' walkers: reading objects, adding items, and sending code notes. */
#pragma once

#include "bpf/walker.h"

/* The IDs of the code notes that have been sent. If an ID is evicted, its note is sent again. */
static __u64 known_code[16384];

static __always_inline __u64 mix(__u64 hash, __u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

/* Returns the word at @address, or 0 if it cannot be read. */
static __always_inline __u64 read_word(struct interp_walker *w, __u64 address)
{
	bpf_probe_read_user(&w->word, sizeof(w->word), (void *)address);
	return w->word;
}

/* Reads at most INTERP_OBJECT_SIZE bytes. Stops at the page's end if the next is unreadable. */
static __always_inline bool read_object(void *buffer, __u64 address, __u64 size)
{
	__u64 in_page = STACK_PAGE_SIZE - address % STACK_PAGE_SIZE;

	opaque(size);
	if (size > INTERP_OBJECT_SIZE)
		size = INTERP_OBJECT_SIZE;
	if (!bpf_probe_read_user(buffer, size, (void *)address))
		return true;
	opaque(in_page);
	return in_page < size && in_page < INTERP_OBJECT_SIZE &&
	       !bpf_probe_read_user(buffer, in_page, (void *)address);
}

/*
 * A field of an object that has been read, at an offset that is a multiple of the field's size. For
 * the verifier: the mask keeps the offset inside the buffer.
 */
#define field(type, object, offset) \
	(*(const type *)((const void *)(object) + ((offset) & (INTERP_OBJECT_SIZE - sizeof(type)))))

static __always_inline bool add_item(struct scratch *scratch, enum interp_item_type type,
				     __u64 value, __u32 detail)
{
	/* Other items leave room for a final ITEM_FAILED. */
	struct interp_item *item =
		sample_room(scratch, (type == ITEM_FAILED ? 1 : 2) * WORDS(*item));

	if (!item)
		return false;
	*item = (struct interp_item){ value, detail, type };
	scratch->nr_words += WORDS(*item);
	scratch->sample.nr_items++;
	return true;
}

/* Returns false once the stack is too deep or the sample is full. */
static __always_inline bool add_frame(struct scratch *scratch, __u32 position)
{
	if (scratch->walker.depth++ < settings.max_depth)
		return add_item(scratch, ITEM_FRAME, scratch->walker.code_id, position);
	add_item(scratch, ITEM_TOO_DEEP, 0, 0);
	return false;
}

/* Starts a group of frames that the native walk cannot cross by itself: see bpf/unwind/bridge.h. */
static __always_inline bool begin_bridge(struct scratch *scratch, __u64 start)
{
	struct bridges *bridges = within_reach(&scratch->bridges);

	if (bridges->count >= MAX_BRIDGES || !add_item(scratch, ITEM_BRIDGE, start, 0))
		return false;
	bridges->items[bridges->count++ % MAX_BRIDGES] = (struct bridge){ start, BRIDGE_LOST };
	return true;
}

static __always_inline bool end_bridge(struct scratch *scratch, __u64 record)
{
	struct bridges *bridges = within_reach(&scratch->bridges);

	if (!add_item(scratch, ITEM_ENTRY, record, 0))
		return false;
	bridges->items[(bridges->count - 1) % MAX_BRIDGES].record = record;
	return true;
}

/*
 * Marks the wait as a wait for the interpreter's lock if the thread's futex lies in the @size bytes
 * at @start, which contain that lock.
 */
static __always_inline void check_for_lock(struct scratch *scratch, __u64 start, __u64 size)
{
	__u64 futex = scratch->walker.thread.futex;

	if (!futex || !start || futex - start >= size)
		return;
	if (scratch->sample.state == WAIT_SLEEPING)
		scratch->sample.state = WAIT_LOCK;
	else if (scratch->sample.state == WAIT_RUNNABLE)
		scratch->sample.state = WAIT_HANDOVER;
}

static __always_inline struct code_slot *current_code_slot(struct interp_walker *w)
{
	return within_reach(&w->code_cache[w->code_slot % (1 << CODE_CACHE_BITS)]);
}

/*
 * The code cache spares a walker from reading a function's names at every frame. The cache is
 * two-way associative. This selects the slot that has @key, which is a hash, or else the older slot
 * of the pair. The walker must check that the slot is still valid, and set the slot's key after
 * filling it.
 */
static __always_inline struct code_slot *find_code_slot(struct interp_walker *w, __u64 key)
{
	struct code_slot *slot, *other;

	w->code_slot = key >> (64 - CODE_CACHE_BITS);
	slot = current_code_slot(w);
	if (slot->key != key) {
		w->code_slot ^= 1;
		other = current_code_slot(w);
		if (other->key != key && other->last_used > slot->last_used)
			w->code_slot ^= 1;
		slot = current_code_slot(w);
	}
	slot->last_used = w->header.time;
	return slot;
}

static __always_inline __u64 code_id(__u64 hash, __u64 epoch)
{
	return mix(hash, epoch) ?: 1;
}

static __always_inline __u64 *known_slot(__u64 id)
{
	return &known_code[id % (sizeof(known_code) / sizeof(*known_code))];
}

/*
 * Derives the current frame's code ID from @hash, and returns whether user space knows that ID. If
 * not, the walker must add each part of the note in order, and then call send_note().
 */
static __always_inline bool set_code(struct interp_walker *w, __u64 hash, __u32 first_line)
{
	w->code_id = code_id(hash, globals.code_epoch);
	if (*known_slot(w->code_id) == w->code_id)
		return true;
	w->note = (struct code_note){ .header = w->header,
				      .id = w->code_id,
				      .first_line = first_line };
	w->note.header.type = RECORD_CODE;
	return false;
}

/* Returns where the note's next part goes. There is room for MAX_CODE_PART bytes. */
static __always_inline void *note_end(struct interp_walker *w)
{
	__u64 used =
		w->note.sizes[CODE_NAME] + w->note.sizes[CODE_FILE] + w->note.sizes[CODE_SCOPE];

	opaque(used);
	return &w->note_bytes[used > MAX_CODE_TEXTS ? 0 : used];
}

/*
 * Text that is too long is cut, and a line table that is too long is left out.
 *
 * For the verifier: a global function is checked once, however many walkers call it.
 */
__noinline int add_note_part(struct interp_walker *w, __u32 part, __u64 address, __u64 size,
			     __u32 width)
{
	if (!w || part >= NR_CODE_PARTS)
		return false;
	if (part != CODE_LINES && size > MAX_CODE_TEXT)
		size = MAX_CODE_TEXT;
	opaque(size);
	if (size > MAX_CODE_PART)
		return true;
	if (bpf_probe_read_user(note_end(w), size, (void *)address))
		return false;
	w->note.sizes[part] = size;
	w->note.widths[part] = width;
	return true;
}

static __always_inline bool send_note(struct interp_walker *w)
{
	__u64 size = (__u64)w->note.sizes[CODE_NAME] + w->note.sizes[CODE_FILE] +
		     w->note.sizes[CODE_SCOPE] + w->note.sizes[CODE_LINES] + sizeof(__u64);

	opaque(size);
	if (size > sizeof(w->note_bytes) ||
	    bpf_ringbuf_output(current_ring(), &w->note, sizeof(w->note) + size, BPF_RB_NO_WAKEUP))
		return false;
	*known_slot(w->code_id) = w->code_id;
	return true;
}

/*
 * Like set_code(), for a note whose only part is a thread's name. A walker reads that name only
 * under settings.thread_names, and then calls add_thread_name().
 */
static __always_inline bool set_thread_name(struct interp_walker *w, __u64 hash)
{
	return set_code(w, mix(hash, ITEM_THREAD_NAME), 0);
}

/* @object is the address of the runtime's thread. w->code_id is 0 if that has no name. */
static __always_inline bool add_thread_name(struct scratch *scratch, __u64 object)
{
	return add_item(scratch, ITEM_THREAD_NAME, scratch->walker.code_id,
			hash_bits(object, 32) | 1);
}
