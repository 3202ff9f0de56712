/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Lets bpfprof show an interpreter's own functions in place of its eval functions.
 *
 *	static BPFPROF_EVAL void run(struct function *function)
 *	{
 *		struct bpfprof_frame frame;
 *
 *		bpfprof_enter(&frame, &function->code);
 *		... frame.line = line; ...
 *		bpfprof_leave(&frame);
 *	}
 *
 *	bpfprof_register_eval((void *)run);
 *
 * It is C99 and C++11, for gcc and clang, with nothing to link. Where bpfprof does not run, the
 * calls do nothing. Names that end in _ or _v1 are private. The profiler reads the _v1 structures,
 * and modules share them, so their layout never changes.
 */
#ifndef BPFPROF_H
#define BPFPROF_H

#include <stdint.h>

#define BPFPROF_MAX_EVAL 128

/* Keeps an eval function's code at its address: it is not inlined, cloned or merged. */
#if defined(__clang__)
#define BPFPROF_EVAL __attribute__((noinline, used))
#elif defined(__GNUC__) && __GNUC__ >= 8
#define BPFPROF_EVAL __attribute__((noipa))
#elif defined(__GNUC__)
#define BPFPROF_EVAL __attribute__((noinline, noclone))
#else
#define BPFPROF_EVAL
#endif

/* An interpreted function. It and its strings must last for as long as a frame refers to it. */
struct bpfprof_code {
	const char *name; /* UTF-8, or NULL; like @file */
	const char *file;
	int first_line;
};

/* One call. It needs no initialising, and must not move between enter and leave. */
struct bpfprof_frame {
	/* For the interpreter to update. bpfprof_enter() sets 0, which stands for first_line. */
	volatile int line;
	uint32_t index_;
};

#if defined(__linux__) && defined(__GNUC__) && defined(__LP64__) && \
	(defined(__x86_64__) || defined(__AARCH64EL__) ||           \
	 (defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)))

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BPFPROF_FIRST_DEPTH_ 256
#define BPFPROF_MAX_DEPTH_ (1U << 22)
#define BPFPROF_REACH_ 65536 /* a frame this near to its anchor is taken to be on the stack */

/*
 * Calls are listed in an array, since a list linked through the frames would not survive longjmp().
 */
struct bpfprof_call_v1 {
	uintptr_t frame;
	const struct bpfprof_code *code;
	uintptr_t anchor;	  /* in the native frame that entered the call, above its locals */
	uintptr_t return_address; /* of that native frame */
};

struct bpfprof_thread_v1 {
	struct bpfprof_call_v1 *calls;
	uint32_t depth; /* above @capacity while there are calls that found no room */
	uint32_t capacity;
};

struct bpfprof_process_v1 {
	uint32_t generation;	 /* rises after each change to @functions */
	uint32_t has_threads;	 /* @thread_offset is set */
	uintptr_t thread_offset; /* of bpfprof_self_v1, from the thread pointer */
	void *functions[BPFPROF_MAX_EVAL];
	/* The profiler reads no further. */
	uint32_t key; /* a pthread key plus one; its destructor frees a thread's calls */
	uint32_t first_calls_taken;
	struct bpfprof_call_v1 first_calls[BPFPROF_FIRST_DEPTH_];
};

/*
 * Each module has a struct bpfprof_process_v1, which the profiler finds through an ELF note of type
 * 1. Where the dynamic linker unifies these two symbols, all modules use the first module's struct,
 * and the others stay empty. The symbols are defined in assembly because C has no COMDAT: weak
 * definitions would take static TLS, which is scarce, for every source file.
 */
extern struct bpfprof_process_v1 *bpfprof_shared_v1 __attribute__((visibility("default")));
extern __thread struct bpfprof_thread_v1 bpfprof_self_v1
	__attribute__((visibility("default"), tls_model("initial-exec")));

/* clang-format off */
#define BPFPROF_DEFINE_(name, section, flags, type, size, content)			\
	".pushsection " section "." name ",\"" flags "G\",%" type "," name ",comdat\n"	\
	".weak " name "\n"								\
	".type " name ",%object\n"							\
	".size " name "," size "\n"							\
	".balign 8\n"									\
	name ": " content "\n"								\
	".popsection\n"

__asm__(".ifndef .Lbpfprof_note_v1\n" /* LTO joins source files */
	BPFPROF_DEFINE_("bpfprof_own_v1", ".bss", "aw", "nobits", "9240", ".zero 9240")
	".hidden bpfprof_own_v1\n"
	BPFPROF_DEFINE_("bpfprof_shared_v1", ".data", "aw", "progbits", "8", ".quad bpfprof_own_v1")
#ifndef __clang__
	BPFPROF_DEFINE_("bpfprof_self_v1", ".tbss", "awT", "nobits", "16", ".zero 16")
#endif
	".pushsection .note.bpfprof,\"a\",%note\n"
	".balign 4\n"
	".Lbpfprof_note_v1: .long 8, 4, 1\n"
	".asciz \"bpfprof\"\n"
	".long bpfprof_own_v1 - .\n"
	".popsection\n"
	".endif\n");
/* clang-format on */

/* The same COMDAT. LLVM's LTO cannot tell that a symbol from assembly is thread-local. */
#ifdef __clang__
__thread struct bpfprof_thread_v1 bpfprof_self_v1 __attribute__((selectany, used)) = { NULL, 0, 0 };
#endif

typedef char bpfprof_size_is_as_defined_[sizeof(struct bpfprof_process_v1) == 9240 ? 1 : -1];

#define BPFPROF_INLINE_ static inline __attribute__((always_inline, unused))

/* A sample interrupts its own thread, so only the compiler could put the stores out of order. */
#define BPFPROF_ORDER_() __asm__ __volatile__("" ::: "memory")

/* On arm64 clang takes the frame record for the CFA, and keeps the locals below it. */
#if defined(__clang__) && defined(__aarch64__)
#define BPFPROF_ANCHOR_() ((uintptr_t)__builtin_frame_address(0))
#else
#define BPFPROF_ANCHOR_() ((uintptr_t)__builtin_dwarf_cfa() - sizeof(void *))
#endif

BPFPROF_INLINE_ uintptr_t bpfprof_thread_pointer_(void)
{
	uintptr_t pointer;

#if defined(__x86_64__)
	__asm__("{movq %%fs:0, %0|mov %0, qword ptr fs:[0]}" : "=r"(pointer));
#elif defined(__aarch64__)
	__asm__("mrs %0, tpidr_el0" : "=r"(pointer));
#else
	__asm__("addi %0, 13, -0x7000" : "=r"(pointer));
#endif
	return pointer;
}

static int bpfprof_made_key_; /* the pthread key's destructor is in this source file */

/* Frees a thread's calls. If a later destructor runs interpreted code, it gets a new array. */
static inline void bpfprof_end_thread_(void *unused)
{
	struct bpfprof_call_v1 *calls = bpfprof_self_v1.calls;

	(void)unused;
	bpfprof_self_v1.depth = 0;
	BPFPROF_ORDER_();
	bpfprof_self_v1.capacity = 0;
	bpfprof_self_v1.calls = NULL;
	free(calls);
}

/* After dlclose(), a thread that ends must not call into this module. */
static __attribute__((destructor)) void bpfprof_unload_(void)
{
	if (bpfprof_made_key_)
		pthread_key_delete(
			__atomic_exchange_n(&bpfprof_shared_v1->key, 0, __ATOMIC_ACQ_REL) - 1);
}

static inline void bpfprof_free_at_thread_end_(struct bpfprof_process_v1 *process)
{
	uint32_t key = __atomic_load_n(&process->key, __ATOMIC_ACQUIRE);
	pthread_key_t made;

	if (!key && !pthread_key_create(&made, bpfprof_end_thread_)) {
		if (__atomic_compare_exchange_n(&process->key, &key, made + 1, 0, __ATOMIC_ACQ_REL,
						__ATOMIC_ACQUIRE)) {
			bpfprof_made_key_ = 1;
			key = made + 1;
		} else {
			pthread_key_delete(made);
		}
	}
	if (key)
		pthread_setspecific(key - 1, process);
}

/* This avoids realloc(), because a sample may come at any instruction and must find the calls. */
static inline void bpfprof_grow_(struct bpfprof_thread_v1 *self)
{
	struct bpfprof_process_v1 *process = bpfprof_shared_v1;
	struct bpfprof_call_v1 *old = self->calls, *calls = process->first_calls;
	uint32_t capacity = self->capacity ? 2 * self->capacity : BPFPROF_FIRST_DEPTH_;

	__atomic_store_n(&process->thread_offset, (uintptr_t)self - bpfprof_thread_pointer_(),
			 __ATOMIC_RELAXED);
	__atomic_store_n(&process->has_threads, 1, __ATOMIC_RELEASE);
	if (__atomic_exchange_n(&process->first_calls_taken, 1, __ATOMIC_RELAXED)) {
		calls = (struct bpfprof_call_v1 *)malloc(capacity * sizeof(*calls));
		if (!calls)
			return;
		bpfprof_free_at_thread_end_(process);
	}
	if (old)
		memcpy(calls, old, self->depth * sizeof(*calls));
	BPFPROF_ORDER_();
	self->calls = calls;
	self->capacity = capacity;
	BPFPROF_ORDER_();
	if (old != process->first_calls)
		free(old);
}

/* Returns whether @call's frame was in a native frame that is gone when @next is entered. */
static inline int bpfprof_is_dead_(const struct bpfprof_call_v1 *call,
				   const struct bpfprof_call_v1 *next)
{
	/* A helper that enters its caller's frame has no frames of its own. */
	uintptr_t live = next->frame - next->anchor - 1 < BPFPROF_REACH_ ?
				 next->anchor + 1 :
				 (uintptr_t)__builtin_frame_address(0);

	if (call->anchor - call->frame < BPFPROF_REACH_)
		return call->anchor < next->anchor || call->return_address != next->return_address;
	return call->frame - call->anchor < BPFPROF_REACH_ && call->frame < live;
}

/*
 * Drops the calls that longjmp() or an exception has left behind. Frames that are not on the stack
 * are compared with @next's frame only while their addresses are in order, as in an array.
 * Otherwise each call would take time in proportion to its depth.
 */
static inline void bpfprof_drop_dead_(struct bpfprof_thread_v1 *self,
				      const struct bpfprof_call_v1 *next)
{
	uint32_t i = self->depth;

	while (i-- && self->calls[i].anchor <= next->anchor) {
		const struct bpfprof_call_v1 *call = &self->calls[i];

		if (call->frame == next->frame || bpfprof_is_dead_(call, next))
			self->depth = i;
		else if (call->frame < next->frame || (i && call[-1].frame >= call->frame))
			break;
	}
}

static __attribute__((noinline, unused)) void bpfprof_make_room_(uintptr_t frame, uintptr_t anchor,
								 uintptr_t return_address)
{
	struct bpfprof_call_v1 next = { frame, NULL, anchor, return_address };
	struct bpfprof_thread_v1 *self = &bpfprof_self_v1;

	if (self->depth <= self->capacity)
		bpfprof_drop_dead_(self, &next);
	if (self->depth == self->capacity && self->capacity < BPFPROF_MAX_DEPTH_) {
		int saved = errno;

		bpfprof_grow_(self);
		errno = saved;
	}
}

/* Most calls come from deeper in the stack than the last, or take the next frame of an array. */
BPFPROF_INLINE_ int bpfprof_follows_(const struct bpfprof_call_v1 *last, uintptr_t frame,
				     uintptr_t anchor)
{
	return last->anchor > anchor || (last->anchor == anchor && last->frame < frame);
}

/* Starts a call of @code on this thread. Not for signal handlers. */
BPFPROF_INLINE_ void bpfprof_enter(struct bpfprof_frame *frame, const struct bpfprof_code *code)
{
	uintptr_t return_address = (uintptr_t)__builtin_return_address(0);
	uintptr_t anchor = BPFPROF_ANCHOR_(), address = (uintptr_t)frame;
	uint32_t depth = bpfprof_self_v1.depth;

	if (__builtin_expect(depth >= bpfprof_self_v1.capacity ||
				     (depth && !bpfprof_follows_(&bpfprof_self_v1.calls[depth - 1],
								 address, anchor)),
			     0)) {
		bpfprof_make_room_(address, anchor, return_address);
		depth = bpfprof_self_v1.depth;
	}
	if (__builtin_expect(depth < bpfprof_self_v1.capacity, 1)) {
		struct bpfprof_call_v1 *call = &bpfprof_self_v1.calls[depth];

		call->frame = address;
		call->code = code;
		call->anchor = anchor;
		call->return_address = return_address;
	}
	frame->line = 0;
	frame->index_ = depth;
	/* The operand tells the compiler that the frame escapes, so its stores are kept. */
	__asm__ __volatile__("" : : "r"(frame) : "memory");
	bpfprof_self_v1.depth = depth + 1;
	BPFPROF_ORDER_();
}

/* Ends that call, and any that were entered after it. */
BPFPROF_INLINE_ void bpfprof_leave(struct bpfprof_frame *frame)
{
	BPFPROF_ORDER_();
	if (__builtin_expect(frame->index_ < bpfprof_self_v1.depth, 1))
		bpfprof_self_v1.depth = frame->index_;
	BPFPROF_ORDER_();
}

/*
 * Adds an eval function, or with NULL removes them all. Returns 0, or -1 with errno set to ENOSPC
 * if there are BPFPROF_MAX_EVAL others. Any thread may call it at any time.
 */
static inline __attribute__((unused)) int bpfprof_register_eval(void *function)
{
	struct bpfprof_process_v1 *process = bpfprof_shared_v1;
	int i;

	for (i = 0; i < BPFPROF_MAX_EVAL; i++) {
		void *found = NULL;

		if (!function)
			__atomic_store_n(&process->functions[i], found, __ATOMIC_RELAXED);
		else if (__atomic_compare_exchange_n(&process->functions[i], &found, function, 0,
						     __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
			 found == function)
			break;
	}
	if (function && i == BPFPROF_MAX_EVAL) {
		errno = ENOSPC;
		return -1;
	}
	__atomic_add_fetch(&process->generation, 1, __ATOMIC_RELEASE);
	return 0;
}

#ifdef __cplusplus
}
#endif

#else

static inline int bpfprof_register_eval(void *function)
{
	(void)function;
	return 0;
}

static inline void bpfprof_enter(struct bpfprof_frame *frame, const struct bpfprof_code *code)
{
	(void)code;
	frame->line = 0;
}

static inline void bpfprof_leave(struct bpfprof_frame *frame)
{
	(void)frame;
}

#endif
#endif
