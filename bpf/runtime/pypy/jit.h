/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the PC of a native frame of PyPy's generated code, and the trace that contains the PC.
 *
 * The codemap is a skip list with a node for each compiled trace. A trace is either a loop, or a
 * bridge, which continues from a guard that often fails.
 */
#pragma once

#include "bpf/runtime/interp.h"

#define PYPY_MAX_HEAD_TRIES 1024 /* per sample; the next sample continues the search */
#define PYPY_MAX_MAP_STEPS 1024

/* skipnode_t */
struct pypy_node {
	__u64 start;
	__u64 trace;		      /* points just past the last link */
	__u64 links[PYPY_MAP_HEIGHT]; /* a node may have fewer links */
};

/* codemap_data_t: @spans is its bytecode_info, of @nr_words words. */
struct pypy_trace {
	__u32 code_size;
	__u32 nr_words;
	__u64 spans;
};

/*
 * The distance of the codemap's head from the end of .bss, by a hash of the build. Every use checks
 * the head again.
 */
static __u32 pypy_heads[64];

/*
 * Caches the codemap node for a PC. An entry is the node's address, with a tag in the top bits. A
 * freed node can still look valid, so the tag changes about ten times a second.
 */
static __u64 pypy_nodes[1024];
#define PYPY_TAG_MASK (~0ULL << 52)

/* Reads a node into w->object. Returns the offset of its pypy_trace, or 0 if it is not a node. */
static __always_inline __u64 pypy_read_node(struct interp_walker *w, __u64 address)
{
	const struct pypy_node *node = (void *)w->object;
	__u64 offset;

	if (!read_object(w->object, address, sizeof(*node) + sizeof(struct pypy_trace)))
		return 0;
	offset = node->trace - address;
	return node->start && offset > offsetof(struct pypy_node, links) &&
			       offset <= sizeof(*node) ?
		       offset :
		       0;
}

/*
 * Tests one word of .bss for the codemap's head, which has links but neither an address nor a
 * trace. The search goes backwards, since the linker tends to put the head last.
 */
static long pypy_search_head(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	const struct pypy_layout *layout = &w->layout.pypy;
	__u32 *distance = &pypy_heads[mix(0, layout->bss_end) % 64], tried = *distance;
	struct pypy_node *head = (void *)w->text;

	bpf_probe_read_user(head, sizeof(*head),
			    (void *)(w->bias + layout->bss_end - sizeof(*head) - tried));
	if (head->start || head->trace || !head->links[0] || !pypy_read_node(w, head->links[0])) {
		*distance = tried < layout->bss_size ? tried + sizeof(__u64) : 0;
		return 0;
	}
	__builtin_memcpy(w->pypy.jit.links, head->links, sizeof(head->links));
	w->pypy.jit.level = PYPY_MAP_HEIGHT;
	return 1;
}

/* One step of the skip list search, which ends at the last node that starts at or before the PC. */
static long pypy_search_map(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_jit_search *jit = &w->pypy.jit;
	const struct pypy_node *node = (void *)w->object;
	__u64 next = jit->links[(jit->level - 1) % PYPY_MAP_HEIGHT];

	if (!jit->level)
		return 1;
	if (next && next != jit->too_far && pypy_read_node(w, next) && node->start <= jit->pc) {
		jit->node = next;
		__builtin_memcpy(jit->links, node->links, sizeof(jit->links));
	} else {
		jit->too_far = next;
		jit->level--;
	}
	return 0;
}

/* Returns whether the node at @address covers the PC, and if so makes its trace the current one. */
__noinline int pypy_open_node(struct interp_walker *w, __u64 address)
{
	struct pypy_jit_search *jit;
	__u64 trace, offset;

	if (!w || !address)
		return false;
	jit = &w->pypy.jit;
	trace = pypy_read_node(w, address);
	offset = jit->pc - field(__u64, w->object, offsetof(struct pypy_node, start));
	jit->code_size = field(__u32, w->object, trace);
	if (!trace || offset >= jit->code_size)
		return false;
	jit->start = jit->pc - offset;
	jit->nr_words = field(__u32, w->object, trace + offsetof(struct pypy_trace, nr_words));
	jit->spans = field(__u64, w->object, trace + offsetof(struct pypy_trace, spans));
	return true;
}

__noinline int pypy_find_node(struct interp_walker *w)
{
	struct pypy_jit_search *jit;
	__u64 hash, *known, last;

	if (!w)
		return false;
	jit = &w->pypy.jit;
	hash = mix(w->pypy.process, jit->pc >> 8);
	known = &pypy_nodes[hash % (sizeof(pypy_nodes) / sizeof(*pypy_nodes))];
	hash = mix(hash, w->header.time >> 27) & PYPY_TAG_MASK;
	last = *known ^ hash;
	if (!(last & PYPY_TAG_MASK) && pypy_open_node(w, last))
		return true;

	jit->node = jit->too_far = jit->level = 0;
	bpf_loop(PYPY_MAX_HEAD_TRIES, pypy_search_head, &w, 0);
	bpf_loop(PYPY_MAX_MAP_STEPS, pypy_search_map, &w, 0);
	*known = jit->node ^ hash;
	return pypy_open_node(w, jit->node);
}

/*
 * The slow path of an allocation or a write barrier is out of line, at the end of its trace. If the
 * PC is at a call in such a path, this moves the PC to where the path jumps back, and returns true.
 */
static __always_inline bool pypy_leave_slow_path(struct interp_walker *w)
{
	struct pypy_jit_search *jit = &w->pypy.jit;
	__u64 next = jit->pc + 1, code, target;

	if (!ARCH_PYPY_SLOW_PATH_TAIL ||
	    !read_object(w->text, next, ARCH_PYPY_SLOW_PATH_TAIL + sizeof(code)))
		return false;
	for (int i = 0; i != ARCH_PYPY_SLOW_PATH_TAIL; i++) {
		__builtin_memcpy(&code, (void *)w->text + i, sizeof(code));
		target = arch_jump_target(code, next + i);
		if (target - jit->start < jit->pc - jit->start) {
			jit->pc = target - 1;
			return true;
		}
	}
	return false;
}

/*
 * Advances to the native frame whose stack pointer is the vmprof entry's value, and takes its PC.
 */
static long pypy_search_native(__u32 step, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct pypy_walk *walk = &scratch->walker.pypy;
	__u64 at = scratch->sample.nr_kernel + walk->jit.native * WORDS(struct native_frame);
	const struct native_frame *frame;

	opaque(at); /* for the verifier, which must see the bound below */
	if (walk->jit.native >= scratch->sample.nr_native ||
	    at > settings.sample_words - WORDS(*frame))
		return 1;
	frame = (void *)&scratch->sample.words[at];
	/* A frameless callee has the same stack pointer, so the last match wins. */
	if (frame->sp > walk->entry.value)
		return 1;
	if (frame->sp == walk->entry.value)
		walk->jit.pc = frame->pc;
	walk->jit.native++;
	return 0;
}

/*
 * Generated code keeps the address of its jitframe in the frame pointer register. A callee that is
 * also generated code saves that register at a known offset, and most small helpers leave it alone.
 */
static __always_inline void pypy_find_frame_pointer(struct interp_walker *w,
						    const struct pypy_entry *callee)
{
	struct pypy_jit_search *jit = &w->pypy.jit;

	jit->is_direct_caller = w->pypy.nr_entries > 1 && callee->kind == PYPY_JITTED &&
				callee->value + ARCH_PYPY_FRAME.size == w->pypy.entry.value;
	if (w->pypy.nr_entries == 1)
		jit->frame_pointer = w->regs.r[ARCH_REG_FP];
	else if (callee->kind == PYPY_JITTED)
		jit->frame_pointer = read_word(w, callee->value + ARCH_PYPY_FRAME.fp);
	else
		jit->frame_pointer = 0;
}

/* Sets jit->pc for the current vmprof entry, or leaves it 0 if the PC cannot be found. */
static __always_inline void pypy_find_pc(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct pypy_jit_search *jit = &w->pypy.jit;
	__u64 sp = w->pypy.entry.value;

	jit->pc = 0;
	jit->is_running =
		w->regs.r[ARCH_REG_SP] == sp && w->regs.pc - w->bias >= w->layout.pypy.bss_end;
	if (jit->is_running)
		jit->pc = w->regs.pc;
	else if (ARCH_REG_LR == UNWIND_NO_REG)
		jit->pc = read_word(w, sp - sizeof(__u64)) - 1;
	else if (jit->is_direct_caller)
		jit->pc = read_word(w, sp - ARCH_PYPY_FRAME.size + ARCH_PYPY_FRAME.ra) - 1;
	else
		bpf_loop(scratch->sample.nr_native, pypy_search_native, &scratch, 0);
}
