/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * From a frame of PyPy's generated code to the IDs of the functions that it is running.
 *
 * The JIT's map is a skip list with a node for each piece of code. A node leads to spans of that
 * code, one for each function in it, which nest and are listed in the order of their starts.
 */
#pragma once

#include "bpf/interp.h"

#define PYPY_MAX_HEAD_TRIES 1024 /* in one sample; the next goes on from there */
#define PYPY_MAX_MAP_STEPS 1024
#define PYPY_MAX_SPANS 16384
#define PYPY_SPANS_READ 1024 /* bytes at a time */

struct pypy_node {
	__u64 start;
	__u64 piece;		      /* it follows the last link */
	__u64 links[PYPY_MAP_HEIGHT]; /* there may be fewer */
};

struct pypy_piece {
	__u32 code_size;
	__u32 nr_words;
	__u64 spans;
};

struct pypy_span {
	__u64 id; /* 0 for what is not Python, such as a regular expression */
	__u64 start;
	__u64 end;
	__u64 next; /* the word at which the first span that is not inside this one starts */
};

/* By a hash of a build, how far from the end of .bss its head was. It is checked at each use. */
static __u32 pypy_heads[64];

/*
 * By a hash of a PC, its node, under a tag in the top bits. Freed nodes can look sound, so the tag
 * changes ten times a second.
 */
static __u64 pypy_nodes[1024];
#define PYPY_TAG_MASK (~0ULL << 52)

/* Reads a node into w->object. Returns the offset of its piece, or 0 if it is no node. */
static __always_inline __u64 pypy_read_node(struct interp_walker *w, __u64 address)
{
	const struct pypy_node *node = (void *)w->object;
	__u64 offset;

	if (!read_object(w->object, address, sizeof(*node) + sizeof(struct pypy_piece)))
		return 0;
	offset = node->piece - address;
	return node->start && offset > offsetof(struct pypy_node, links) &&
			       offset <= sizeof(*node) ?
		       offset :
		       0;
}

/* The head has neither code nor a piece. The linker tends to put it last. */
static long pypy_search_head(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	const struct pypy_layout *layout = &w->layout.pypy;
	__u32 *distance = &pypy_heads[mix(0, layout->bss_end) % 64], tried = *distance;
	struct pypy_node *head = (void *)w->text;

	bpf_probe_read_user(head, sizeof(*head),
			    (void *)(w->bias + layout->bss_end - sizeof(*head) - tried));
	if (head->start || head->piece || !head->links[0] || !pypy_read_node(w, head->links[0])) {
		*distance = tried < layout->bss_size ? tried + sizeof(__u64) : 0;
		return 0;
	}
	__builtin_memcpy(w->pypy.jit.links, head->links, sizeof(head->links));
	w->pypy.jit.level = PYPY_MAP_HEIGHT;
	return 1;
}

/* Ends at the last node that starts at or before the PC. */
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

/* Whether that node's code holds the PC, in which case this gets its spans ready. */
__noinline int pypy_open_node(struct interp_walker *w, __u64 address)
{
	struct pypy_jit_search *jit;
	__u64 piece, offset;

	if (!w || !address)
		return false;
	jit = &w->pypy.jit;
	piece = pypy_read_node(w, address);
	offset = jit->pc - field(__u64, w->object, offsetof(struct pypy_node, start));
	jit->code_size = field(__u32, w->object, piece);
	if (!piece || offset >= jit->code_size)
		return false;
	jit->offset = offset;
	jit->size = field(__u32, w->object, piece + offsetof(struct pypy_piece, nr_words));
	jit->spans = field(__u64, w->object, piece + offsetof(struct pypy_piece, spans));
	jit->at = 0;
	jit->inherited = (struct pypy_inherited){};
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

static __always_inline const struct pypy_span *pypy_next_span(struct interp_walker *w)
{
	const struct pypy_jit_search *jit = &w->pypy.jit;
	__u64 address = jit->spans + jit->at * sizeof(__u64), offset = address - w->window_start;
	__u64 size = (jit->size - jit->at) * sizeof(__u64);

	if (offset >= w->window_size) {
		opaque(size);
		if (size > PYPY_SPANS_READ)
			size = PYPY_SPANS_READ;
		if (bpf_probe_read_user(w->window, size, (void *)address))
			return NULL;
		w->window_start = address;
		w->window_size = size;
		offset = 0;
	}
	return (void *)w->window + (offset & (PYPY_SPANS_READ - sizeof(struct pypy_span)));
}

/*
 * Code that continues from a failed guard starts with the spans that the guard was in. But guards
 * share their state, so it may really resume earlier, outside the innermost of those calls, and
 * enter them again. As many spans then never end. So does the outermost, if the code ends in a jump
 * rather than a return; only the call that is entered again tells those two apart.
 */
static __always_inline void pypy_settle_inherited(struct pypy_walk *walk,
						  const struct pypy_span *own)
{
	struct pypy_inherited *inherited = &walk->jit.inherited;
	__u32 surplus = inherited->nr_endless, kept = walk->nr_ids - surplus;

	if (surplus && !(kept && own && own->start < inherited->first_end &&
			 own->id == walk->ids[kept % PYPY_MAX_INLINED]))
		surplus--;
	if (walk->nr_ids)
		walk->nr_ids = inherited->nr_open > surplus ? inherited->nr_open - surplus : 1;
	inherited->is_settled = true;
}

static long pypy_search_spans(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_walk *walk = &w->pypy;
	struct pypy_jit_search *jit = &walk->jit;
	const struct pypy_span *span = NULL;

	if (jit->at < jit->size) {
		span = pypy_next_span(w);
		if (!span || span->next <= jit->at || span->next % WORDS(*span) ||
		    walk->nr_ids == PYPY_MAX_INLINED)
			return 1;
	}
	if (!jit->inherited.is_settled && (!span || span->start)) {
		pypy_settle_inherited(walk, span);
		return 0;
	}
	if (!span || span->start > jit->offset) {
		jit->is_done = true;
		return 1;
	}
	if (!jit->inherited.is_settled) {
		jit->inherited.nr_open += span->end > jit->offset;
		jit->inherited.nr_endless += span->end == jit->code_size;
		jit->inherited.first_end = span->end;
	} else if (span->end <= jit->offset) {
		jit->at = span->next;
		return 0;
	}
	walk->ids[walk->nr_ids++ % PYPY_MAX_INLINED] = span->id;
	jit->at += WORDS(*span);
	return 0;
}

/* Moves on to the native frame whose stack pointer the entry holds, and takes its PC. */
static long pypy_search_native(__u32 step, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct pypy_walk *walk = &scratch->walker.pypy;
	__u64 at = scratch->sample.nr_kernel + walk->jit.native * WORDS(struct native_frame);
	const struct native_frame *frame;

	opaque(at);
	if (walk->jit.native >= scratch->sample.nr_native ||
	    at > settings.sample_words - WORDS(*frame))
		return 1;
	frame = (void *)&scratch->sample.words[at];
	/* A callee that has no frame shares that stack pointer, so the last one counts. */
	if (frame->sp > walk->entry.value)
		return 1;
	if (frame->sp == walk->entry.value)
		walk->jit.pc = frame->pc;
	walk->jit.native++;
	return 0;
}

static __always_inline void pypy_find_pc(struct scratch *scratch)
{
	const struct unwind_regs *regs = &scratch->unwinder.state.regs;
	struct interp_walker *w = &scratch->walker;
	bool pushes_return = w->layout.pypy.pushes_return;
	__u64 sp = w->pypy.entry.value;

	/* The stack itself serves beyond the end of the native walk too, but not for the leaf. */
	w->pypy.jit.pc = pushes_return ? read_word(w, sp - sizeof(__u64)) - 1 : 0;
	if (!scratch->sample.nr_native && regs->r[ARCH_REG_SP] == sp)
		w->pypy.jit.pc = regs->pc;
	bpf_loop(pushes_return ? 1 : settings.max_depth, pypy_search_native, &scratch, 0);
}

/* Lists the IDs at that PC. False if they cannot be known. */
__noinline int pypy_read_ids(struct interp_walker *w)
{
	if (!w)
		return false;
	w->pypy.jit.is_done = false;
	w->window_size = 0;
	if (pypy_find_node(w))
		bpf_loop(PYPY_MAX_SPANS, pypy_search_spans, &w, 0);
	if (!w->pypy.jit.is_done)
		w->pypy.nr_ids = 0;
	return w->pypy.jit.is_done;
}
