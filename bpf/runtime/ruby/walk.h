/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Walks the Ruby frames of a fiber. Its control frames are an array on the VM stack, from ec->cfp
 * upwards. Each frame's ep points to an environment, which holds the frame's flags and leads to its
 * method entry. VM_FRAME_FLAG_FINISH marks the first frame of each call of vm_exec().
 *
 * The __noinline functions of this folder are global functions, which the verifier checks only
 * once. It assumes that their pointer arguments may be NULL, so each function tests for that.
 */
#pragma once

#include "bpf/runtime/ruby/lines.h"
#include "bpf/runtime/ruby/thread.h"
#include "bpf/runtime/ruby/thread_name.h"
#include "bpf/runtime/tls_block.h"

#define RUBY_FRAMES_PER_ROUND 2
#define RUBY_MAX_BLOCK_DEPTH 1024

/* Spreads the walks over all 64 bits, so that the tags of two walks do not meet. */
#define RUBY_SALT_STEP 0xd6e8feb86659fd93ULL

/* The start of rb_control_frame_t. */
struct ruby_frame {
	__u64 pc;
	__u64 sp;
	__u64 iseq;
	__u64 self;
	__u64 ep;
};

/* Reads the VM stack below @end into w->window, so that the callers' environments come too. */
__noinline int ruby_move_env_window(struct interp_walker *w, __u64 end)
{
	__u64 size;

	if (!w)
		return false;
	size = end - w->ruby.stack_start;
	opaque(size); /* for the verifier, which must see the bound below */
	if (size > RUBY_WINDOW_SIZE)
		size = RUBY_WINDOW_SIZE;
	w->window_start = end - size;
	w->window_size = 0;
	if (size < sizeof(struct ruby_env) ||
	    bpf_probe_read_user(w->window, size, (void *)w->window_start))
		return false;
	w->window_size = size - sizeof(struct ruby_env) + 1;
	return true;
}

/*
 * An environment that has escaped to the heap is read alone, which keeps the window. Each block
 * inside it leads to it again, so it is kept for the rest of the walk.
 */
__noinline int ruby_read_heap_env(struct interp_walker *w, __u64 start)
{
	struct ruby_heap_env *kept;
	__u64 tag;

	if (!w)
		return false;
	kept = &w->ruby_cache.envs[hash_bits(start, RUBY_HEAP_ENV_BITS)];
	tag = start + w->ruby_cache.salt;
	if (kept->tag != tag)
		kept->tag =
			bpf_probe_read_user(&kept->env, sizeof(kept->env), (void *)start) ? 0 : tag;
	w->ruby.env = kept->env;
	return kept->tag != 0;
}

static __always_inline bool ruby_read_env(struct interp_walker *w, __u64 pointer)
{
	struct ruby_walk *walk = &w->ruby;
	__u64 start = pointer + sizeof(__u64) - sizeof(walk->env);

	if (start - walk->stack_start >= walk->stack_end - walk->stack_start)
		return ruby_read_heap_env(w, start);
	if (start - w->window_start >= w->window_size &&
	    !ruby_move_env_window(w, start + sizeof(walk->env)))
		return false;
	/* The offset is already in range: the mask is for the verifier. */
	walk->env = *(struct ruby_env *)((void *)w->window + ((start - w->window_start) &
							      (RUBY_WINDOW_SIZE - sizeof(__u64))));
	return true;
}

static __always_inline bool ruby_is_in_block(const struct ruby_walk *walk)
{
	return !(walk->env.flags & (RUBY_ENV_LOCAL | RUBY_FRAME_BMETHOD));
}

static long ruby_leave_block(__u32 index, struct interp_walker **context)
{
	struct interp_walker *w = *context;

	return !ruby_read_env(w, w->ruby.env.previous & ~3ULL) || !ruby_is_in_block(&w->ruby);
}

/* Follows the enclosing environments of a block out to that of its method. */
__noinline int ruby_leave_blocks(struct interp_walker *w)
{
	if (w)
		bpf_loop(RUBY_MAX_BLOCK_DEPTH, ruby_leave_block, &w, 0);
	return 0;
}

/* Returns the control frame at the cfp and advances the cfp. Frames are read a window at a time. */
static __always_inline const struct ruby_frame *ruby_next_frame(struct interp_walker *w)
{
	struct ruby_walk *walk = &w->ruby;
	__u64 address = walk->cfp, size = walk->stack_end - address;

	walk->cfp += w->layout.ruby.frame_size;
	if (address + sizeof(struct ruby_frame) - walk->frames_start > walk->frames_size) {
		opaque(size); /* for the verifier, which must see the bound below */
		if (size > RUBY_WINDOW_SIZE)
			size = RUBY_WINDOW_SIZE;
		walk->frames_start = address;
		walk->frames_size = size;
		if (bpf_probe_read_user(w->ruby_cache.frames, size, (void *)address))
			return NULL;
	}
	/* The mask is for the verifier. */
	return (void *)w->ruby_cache.frames +
	       ((address - walk->frames_start) & (RUBY_WINDOW_SIZE - sizeof(__u64)));
}

/*
 * JIT code stores cfp->pc only before a call that may need it, so the innermost frame's pc can be
 * that of any earlier line. The last word of a control frame, jit_return, is 0 unless the frame is
 * running JIT code.
 */
static __always_inline bool ruby_has_stale_pc(struct interp_walker *w)
{
	return !w->ruby.has_saved_pc && read_word(w, w->ruby.cfp - sizeof(__u64));
}

enum ruby_found {
	RUBY_INVALID,
	RUBY_SKIPPED, /* a frame that backtraces omit and that vm_exec() does not run */
	RUBY_FRAME,
};

static __always_inline enum ruby_found ruby_read_frame(struct interp_walker *w)
{
	const struct ruby_frame *frame = ruby_next_frame(w);
	struct ruby_walk *walk = &w->ruby;
	enum ruby_frame_kind kind;

	if (!frame || !ruby_read_env(w, frame->ep))
		return RUBY_INVALID;
	walk->flags = walk->env.flags;
	walk->iseq = frame->iseq;
	walk->pc = frame->pc;
	kind = walk->flags & RUBY_FRAME_KIND;
	/* An extension's Init function runs under a top frame with no instructions. */
	if (kind == RUBY_FRAME_DUMMY || kind == RUBY_FRAME_C_BLOCK ||
	    (kind == RUBY_FRAME_TOP && !walk->pc))
		return RUBY_SKIPPED;
	if (!(kind & 1) || (kind == RUBY_FRAME_C_METHOD) == (walk->iseq != 0))
		return RUBY_INVALID;
	/* Most blocks are directly inside their method, which takes no call. */
	if (ruby_is_in_block(walk) && ruby_read_env(w, walk->env.previous & ~3ULL) &&
	    ruby_is_in_block(walk))
		ruby_leave_blocks(w);
	walk->entry = walk->env.entry;
	if (settings.lines && walk->is_first && ruby_has_stale_pc(w))
		walk->pc = 0;
	return RUBY_FRAME;
}

static __always_inline void ruby_start_run(struct scratch *scratch)
{
	scratch->walker.ruby.run = (struct ruby_run){ scratch->nr_words, scratch->sample.nr_items,
						      scratch->walker.depth };
}

/* Returns false if the sample is full. */
static __always_inline bool ruby_add_frame(struct scratch *scratch,
					   const struct ruby_cached_code *code)
{
	struct interp_walker *w = &scratch->walker;
	struct ruby_walk *walk = &w->ruby;
	bool is_internal = w->layout.ruby.hides_internal && code->flags & RUBY_CODE_INTERNAL;

	if (is_internal) {
		scratch->nr_words = walk->run.nr_words;
		scratch->sample.nr_items = walk->run.nr_items;
		w->depth = walk->run.depth;
	}
	w->code_id = code->id;
	if (!walk->after_rescue && !add_frame(scratch, ruby_line(w, code)))
		return false;
	walk->after_rescue = w->layout.ruby.merges_rescue &&
			     (walk->flags & RUBY_FRAME_KIND) == RUBY_FRAME_RESCUE;
	if (!walk->iseq)
		return add_item(scratch, ITEM_CALLEE, code->start, 0);
	if (walk->flags & RUBY_FRAME_FINISH && !add_item(scratch, ITEM_ENTRY, walk->tag, 0))
		return false;
	if (!is_internal || walk->flags & RUBY_FRAME_FINISH)
		ruby_start_run(scratch);
	return true;
}

/* Returns whether the walk has ended. */
static __always_inline bool ruby_walk_frame(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct ruby_walk *walk = &w->ruby;
	enum ruby_found found = ruby_read_frame(w);
	const struct ruby_cached_code *code = found == RUBY_FRAME ? ruby_find_code(w) : NULL;

	/* The innermost frame may be incomplete, since the C compiler can store ec->cfp first. */
	if (!code && found != RUBY_SKIPPED && !walk->is_first)
		return true;
	walk->is_first = false;
	if (code && !ruby_add_frame(scratch, code))
		walk->is_sound = w->depth > settings.max_depth;
	else if (walk->cfp < walk->stack_end)
		return false;
	else
		walk->is_sound = walk->cfp == walk->stack_end;
	return true;
}

/* The loop is not unrolled, which keeps the program small for the verifier. */
static long ruby_walk_round(__u32 round, struct scratch **context)
{
#pragma nounroll
	for (int i = 0; i < RUBY_FRAMES_PER_ROUND; i++)
		if (ruby_walk_frame(*context))
			return 1;
	return 0;
}

/* Finds the thread's ec and starts the walk. Returns false unless the thread runs a Ruby fiber. */
static __always_inline bool ruby_start_walk(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct ruby_process *process = &w->ruby_cache.process;
	const struct ruby_ec *context = (void *)w->object;
	const struct ruby_thread *thread = (void *)w->text;
	__u64 address, owner, identity = mix(w->tid, w->thread.pointer);

	w->ruby.tls =
		process->thread == identity ? process->tls : find_tls_block(w, &w->layout.ruby.tls);
	process->thread = 0;
	if ((!process->context_slot || !process->symbol_table) && !ruby_learn_process(w))
		return false;
	address = read_word(w, w->ruby.tls + (process->context_slot - 1) * sizeof(__u64));
	if (!ruby_read_context(w, address))
		return false;
	owner = context->thread;
	process->thread = identity;
	process->tls = w->ruby.tls;
	w->ruby = (struct ruby_walk){
		.vm = thread->vm,
		.tag = context->tag,
		.stack_start = context->stack,
		.stack_end = context->stack + context->stack_words * sizeof(__u64),
		.cfp = context->cfp,
		.is_first = true,
	};
	if (settings.fibers)
		add_item(scratch, ITEM_FIBER, context->fiber,
			 ruby_mark_fiber(w, address, context->fiber, context->thread));
	if (settings.waits && w->thread.futex)
		ruby_check_for_lock(scratch, context->thread, thread->ractor);
	ruby_read_gc(w);
	w->ruby.has_saved_pc = w->thread.futex != 0;
	if (ruby_is_collecting(w, address, thread->ractor)) {
		add_item(scratch, ITEM_GC, 0, 0);
		w->ruby.has_saved_pc = true;
	}
	if (settings.waits)
		ruby_find_lock_queue(w, context->thread, thread->ractor);
	if (settings.thread_names && ruby_read_thread_name(w, owner))
		add_thread_name(scratch, owner);
	ruby_start_run(scratch);
	return true;
}

static __always_inline bool ruby_walk_thread(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct ruby_cache *cache = &w->ruby_cache;
	struct ruby_process *known = &cache->processes[w->pid % RUBY_PROCESSES];
	__u64 key = mix(mix(w->pid, scratch->sample.image.start_time),
			w->bias + scratch->sample.image.exec_count);

	if (known->key != key)
		*known = (struct ruby_process){ .key = key };
	cache->process = *known;
	cache->salt += RUBY_SALT_STEP;
	w->ruby.is_sound = false;
	/* The limit is generous, since hidden frames take iterations too. */
	if (ruby_start_walk(scratch))
		bpf_loop(4 * settings.max_depth / RUBY_FRAMES_PER_ROUND + 8, ruby_walk_round,
			 &scratch, 0);
	*known = cache->process;
	return w->ruby.is_sound;
}
