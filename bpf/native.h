/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The walk of the native user stack. Two things make it cheap. A read of user memory costs about
 * the same whatever its size, so the stack is read through a window of up to a page; and rules are
 * cached by address, so the tables are seldom searched.
 */
#pragma once

#include "bpf/table.h"

/* Saved registers lie just below a return address, and are read after it. */
#define WINDOW_LEAD 64

/*
 * Where the kernel guards against return speculation, returning from a callback costs more than a
 * step. Each further step in a round is one more for the verifier to check.
 */
#define FRAMES_PER_ROUND 8

#define hash_bits(value, bits) ((value)*0x9e3779b97f4a7c15ULL >> (64 - (bits)))

/* Puts the word at @address in u->word, and moves the window there if the walk is headed that way.
 */
__noinline int read_outside_window(struct unwinder *u, __u64 address)
{
	__u64 lead = address % STACK_PAGE_SIZE, size;

	if (!u)
		return false;
	if (address % sizeof(__u64) || (u->window_size && address < u->state.regs.r[ARCH_REG_SP]))
		return !bpf_probe_read_user(&u->word, sizeof(u->word), (void *)address);

	if (lead > WINDOW_LEAD)
		lead = WINDOW_LEAD;
	u->window.address = address - lead;
	size = STACK_PAGE_SIZE - u->window.address % STACK_PAGE_SIZE;
	u->window_size = 0;
	if (bpf_probe_read_user(u->window.bytes, size, (void *)u->window.address))
		return false;
	u->window_size = size;
	u->word = *(__u64 *)&u->window.bytes[lead & (STACK_PAGE_SIZE - sizeof(__u64))];
	return true;
}

static __always_inline bool unwind_read(struct unwinder *u, __u64 address, __u64 *value)
{
	__u64 offset = address - u->window.address;

	if (offset < u->window_size && !(offset % sizeof(*value))) {
		*value = *(__u64 *)&u->window.bytes[offset & (STACK_PAGE_SIZE - sizeof(*value))];
		return true;
	}
	if (!read_outside_window(u, address))
		return false;
	*value = u->word;
	return true;
}

static __always_inline bool unwind_read_signal_context(struct unwinder *u, __u64 address)
{
	return !bpf_probe_read_user(&u->signal_context, sizeof(u->signal_context), (void *)address);
}

static __always_inline __u64 unwind_read_code(struct unwinder *u, __u64 address)
{
	bpf_probe_read_user(&u->word, sizeof(u->word), (void *)address); /* zeroes it on failure */
	return u->word;
}

static __always_inline bool unwind_table_rule(struct unwinder *u, __u64 address,
					      struct unwind_rule *rule)
{
	if (!find_table_rule(u, address))
		return false;
	*rule = u->found;
	return true;
}

static __always_inline enum jit_frames unwind_jit_frames(struct unwinder *u)
{
	return u->code.jit.frames;
}

/* A runtime enters generated code from only a few places, so what is read there is kept. */
static __always_inline __u64 unwind_read_runtime_code(struct unwinder *u, __u64 address)
{
	struct cached_code *cached;

	if (address - u->code.jit.start >= u->code.jit.size)
		return 0;
	cached = &u->runtime_code[hash_bits(address, RUNTIME_CODE_BITS)];
	if (cached->address != address || cached->version != u->code.version || !cached->code)
		*cached = (struct cached_code){ address, unwind_read_code(u, address),
						u->code.version };
	return cached->code;
}

#include "bpf/unwind_choose.h"
#include "bpf/unwind_jit.h"

static __always_inline struct cached_rule *current_slot(struct unwinder *u)
{
	return &u->cache.slots[u->slot % RULE_CACHE_SIZE];
}

static __always_inline bool slot_has_rule(struct unwinder *u, const struct cached_rule *slot)
{
	return slot->address == unwind_address(&u->state) && slot->version == u->code.version;
}

/* Makes u->slot that of the current frame's rule, or returns false if the table is not loaded. */
__noinline int find_slot(struct unwinder *u)
{
	struct cached_rule *slot;
	__u64 address;
	__u16 *index;

	if (!u)
		return false;
	address = unwind_address(&u->state);
	index = &u->cache.index[hash_bits(address + u->code.version, RULE_INDEX_BITS)];
	u->slot = *index;
	if (slot_has_rule(u, current_slot(u)))
		return true;

	*index = u->slot = ++u->newest_slot;
	slot = current_slot(u);
	slot->version = 0;
	if (!unwind_choose_rule(u, &slot->rule))
		return false;
	slot->address = address;
	if (!u->state.interrupted || !(slot->rule.kind & UNWIND_GUESSED))
		slot->version = u->code.version;
	return true;
}

__noinline int renew_jit_rule(struct unwinder *u)
{
	if (u)
		unwind_jit_rule(u, &current_slot(u)->rule);
	return 0;
}

static __always_inline enum walk_end walk_frame(struct scratch *scratch)
{
	struct unwinder *u = &scratch->unwinder;
	struct native_frame *frame = sample_room(scratch, WORDS(*frame));

	if (!frame || scratch->sample.nr_native >= settings.max_depth)
		return WALK_DEPTH;
	u->slot++;
	if (!slot_has_rule(u, current_slot(u)) && !find_slot(u))
		return WALK_COLD;
	if (HAS_JIT_RULES && current_slot(u)->rule.kind & UNWIND_GENERATED)
		renew_jit_rule(u);
	scratch->nr_words += WORDS(*frame);
	scratch->sample.nr_native++;
	return unwind_step(u, &current_slot(u)->rule, frame);
}

static long walk_frames(__u32 round, struct scratch **context)
{
	struct scratch *scratch = *context;
	enum walk_end end = WALK_ON;

#pragma nounroll
	for (int i = 0; i < FRAMES_PER_ROUND && !end; i++)
		end = walk_frame(scratch);
	scratch->sample.end = end;
	return end != WALK_ON;
}

static __always_inline bool same_program(const struct image_id *a, const struct image_id *b)
{
	return !((a->start_time ^ b->start_time) | (a->exec_count ^ b->exec_count) |
		 (a->initial_sp ^ b->initial_sp));
}

/* Adds frames to the sample, from the unwinder's state on, and says why they end. */
static __always_inline void walk_native(struct scratch *scratch)
{
	struct unwinder *u = &scratch->unwinder;
	struct sample *sample = &scratch->sample;
	struct process_code *code = bpf_map_lookup_elem(&processes, &sample->pid);

	u->window_size = 0;
	sample->end = WALK_COLD;
	if (!code)
		return;
	/* A map element can be reused at any moment, so it is the copy that gets checked. */
	u->code = *code;
	if (!same_program(&u->code.image, &sample->image))
		return;
	/*
	 * YJIT makes pages writable and executable by turns, so their number is seldom as it was.
	 * Generated code is listed too, so the walk may go on until it meets an unlisted address.
	 */
	u->has_new_code = u->code.image.code_pages != sample->image.code_pages;
	if (u->has_new_code && !u->code.jit.frames)
		return;

	sample->as_of = u->code.as_of;
	bpf_loop(settings.max_depth / FRAMES_PER_ROUND + 1, walk_frames, &scratch, 0);
}
