/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the JVM's variables and the thread's stack. */
#pragma once

#include "bpf/runtime/memo.h"
#include "bpf/runtime/stack.h"

/* Each kind of memo mixes its own constant into the key. */
enum hotspot_memo {
	HOTSPOT_MEMO_SITE,
	HOTSPOT_MEMO_LEAF,
	HOTSPOT_MEMO_SCOPE,
	HOTSPOT_MEMO_METHOD,
};

/* The fields of a VirtualSpace. */
#define HOTSPOT_SPACE_START 0
#define HOTSPOT_SPACE_END 8

static __always_inline struct hotspot_cache *hotspot_vm(struct interp_walker *w)
{
	return within_reach(&w->hotspot_cache);
}

static __always_inline __u64 hotspot_key(struct interp_walker *w, enum hotspot_memo memo,
					 __u64 value)
{
	return mix(w->hotspot.process + ((__u64)memo << 56), value);
}

/* Reads a variable of libjvm.so, or returns 0 if @address is 0. */
static __always_inline __u64 hotspot_variable(struct interp_walker *w, __u32 address)
{
	return address ? read_word(w, w->bias + address) : 0;
}

static __always_inline void hotspot_read_heap(struct interp_walker *w, struct hotspot_heap *heap,
					      __u64 address)
{
	const struct hotspot_layout *layout = &w->layout.hotspot;

	heap->start = read_word(w, address + layout->heap_memory + HOTSPOT_SPACE_START);
	heap->size = read_word(w, address + layout->heap_memory + HOTSPOT_SPACE_END) - heap->start;
	heap->segments = read_word(w, address + layout->heap_segments + HOTSPOT_SPACE_START);
	hotspot_vm(w)->segment_shift = read_word(w, address + layout->heap_shift) % 64;
}

/*
 * Fills in the walker's cache. Returns false if the JVM is not yet able to run Java. Even after
 * that it gives back the interpreter's spare room, so only a walk that has met Java may keep the
 * result.
 */
__noinline int hotspot_read_vm(struct interp_walker *w)
{
	const struct hotspot_layout *layout;
	struct hotspot_cache *vm;
	__u64 address;
	__u32 count;

	if (!w)
		return false;
	layout = &w->layout.hotspot;
	vm = hotspot_vm(w);
	vm->process = vm->continuation = 0;
	address = hotspot_variable(w, layout->interpreter);
	vm->interpreter = read_word(w, address + layout->queue_buffer);
	vm->interpreter_size = (__u32)read_word(w, address + layout->queue_limit);
	vm->call_stub_return = hotspot_variable(w, layout->call_stub_return);
	vm->java_heap = hotspot_variable(w, layout->java_heap);
	if (!vm->interpreter || !vm->call_stub_return || !vm->java_heap)
		return false;

	address = hotspot_variable(w, layout->code_heaps);
	count = layout->list_data ? read_word(w, address) : 1;
	address = layout->list_data ? read_word(w, address + layout->list_data) :
				      w->bias + layout->code_heaps;
#pragma nounroll
	for (__u32 i = 0; i < HOTSPOT_MAX_HEAPS; i++) {
		vm->heaps[i].size = 0;
		if (i < count)
			hotspot_read_heap(w, &vm->heaps[i], read_word(w, address + i * 8UL));
	}
	return true;
}

/* Returns the code heap that holds @pc, or NULL. */
static __always_inline const struct hotspot_heap *hotspot_heap_of(struct interp_walker *w, __u64 pc)
{
	const struct hotspot_heap *heap = hotspot_vm(w)->heaps;

	for (__u32 i = 0; i < HOTSPOT_MAX_HEAPS; i++, heap++)
		if (pc - heap->start < heap->size)
			return heap;
	return NULL;
}

static __always_inline bool hotspot_is_interpreter(struct interp_walker *w, __u64 pc)
{
	return pc - hotspot_vm(w)->interpreter < hotspot_vm(w)->interpreter_size;
}

/*
 * Only a collection unloads classes, and it spares those that were running when it began. So what
 * is known of a running method holds until the next collection begins. With a collector that does
 * not count its collections, it holds for one sample.
 *
 * An agent that redefines a class again and again frees methods too, so no epoch outlasts 134 ms.
 */
static __always_inline __u64 hotspot_epoch(struct interp_walker *w)
{
	__u16 collections = w->layout.hotspot.java_heap_collections;
	__u64 count = w->header.time;

	if (collections)
		count = (__u32)read_word(w, hotspot_vm(w)->java_heap + collections);
	return mix(mix(mix(w->hotspot.process, count), globals.code_epoch), w->header.time >> 27);
}
