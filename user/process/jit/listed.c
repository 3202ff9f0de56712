// SPDX-License-Identifier: BSD-2-Clause
#include "process/jit/listed.h"

#include "base/clock.h"
#include "base/hash.h"

/* Walking the list may take this fraction of the time, once it has used up a first allowance. */
#define WALK_TIME_DIVISOR 100
#define WALK_ALLOWANCE NSEC_PER_SEC

/* An image is known again by so many bytes from each end. The names are mostly near one. */
#define HASHED_END_SIZE (16 * KiB)

#define MAX_BYTES_PER_WALK (64 * MiB) /* of new objects; the rest wait for the next walk */

static bool read_memory(void *memory, void *buffer, size_t size, u64 address)
{
	return memory_read(*(struct memory *)memory, buffer, size, address);
}

/* Returns 0 if the memory cannot be read. */
static u64 hash_source(struct memory memory, struct range source)
{
	size_t size = min(source.end - source.start, (u64)HASHED_END_SIZE);
	u8 *ends __free = xmalloc(2 * size);

	if (!memory_read(memory, ends, size, source.start) ||
	    !memory_read(memory, ends + size, size, source.end - size))
		return 0;
	return hash_bytes(ends, 2 * size) | 1;
}

/* An object that cannot be parsed gets an empty entry, so that it is not read again. */
static void load(struct jit_list *list, struct memory memory, struct range source, u64 now)
{
	struct jit_entry entry = { .since = list->read_time,
				   .until = STILL_THERE,
				   .first_seen = now,
				   .last_seen = now,
				   .source = source,
				   .hash = hash_source(memory, source),
				   .check_time = now };
	size_t size = source.end - source.start;
	void *bytes __free = xmalloc(size);

	if (!memory_read(memory, bytes, size, source.start))
		return;
	if (list->kind == JIT_LIST_GDB)
		jit_object_read_elf(&entry.object, cursor_over(bytes, size), read_memory, &memory);
	else
		jit_object_read_eh_frame(&entry.object, cursor_over(bytes, size), source.start);
	list->replaces |= list->has_lost;
	jit_index_add(&list->index, entry);
}

static void retire(struct jit_list *list, struct jit_entry *entry, u64 now)
{
	entry->until = now;
	list->has_lost = true;
}

static u64 key_of(struct range source)
{
	return hash_u64(source.start) ^ source.end;
}

/* Makes the index match @sources. Returns false if some have been left for later. */
static bool reconcile(struct jit_list *list, struct memory memory, const range_list *sources,
		      u64 now)
{
	struct u64map unknown __cleanup(u64map_deinit) = {};
	u64 nr_bytes = 0;

	vec_for_each(source, sources)
		u64map_insert(&unknown, key_of(*source))->value = true;
	vec_for_each(entry, &list->index.entries) {
		if ((*entry)->until != STILL_THERE)
			continue;
		if (u64map_get(&unknown, key_of((*entry)->source)))
			(*entry)->last_seen = now;
		else
			retire(list, *entry, now);
		u64map_remove(&unknown, key_of((*entry)->source));
	}
	vec_for_each(source, sources) {
		if (!u64map_get(&unknown, key_of(*source)))
			continue;
		if (nr_bytes > MAX_BYTES_PER_WALK || list->index.is_full)
			return false;
		nr_bytes += source->end - source->start;
		u64map_remove(&unknown, key_of(*source));
		load(list, memory, *source, now);
	}
	return true;
}

static bool walk(struct jit_list *list, struct memory memory, const range_list *anchors, u64 now)
{
	range_list sources = {};
	bool is_whole = true;

	vec_for_each(anchor, anchors)
		is_whole &= list->kind == JIT_LIST_GDB ?
				    list_gdb_images(memory, anchor->start, &sources) :
				    list_libgcc_sections(memory, *anchor, &sources);
	list->next_time = max(list->next_time, now - min(now, (u64)WALK_ALLOWANCE)) +
			  (now_ns() - now) * WALK_TIME_DIVISOR;
	if (is_whole && !reconcile(list, memory, &sources, now)) {
		list->next_time += (now_ns() - now) * WALK_TIME_DIVISOR;
		is_whole = false;
	}
	vec_deinit(&sources);
	jit_index_prune(&list->index, memory.since - min(memory.since, (u64)NSEC_PER_SEC));
	return is_whole;
}

/* Returns 0 if the process cannot be read. libgcc's lists show no sign of a change. */
static u64 signature_of(const struct jit_list *list, struct memory memory,
			const range_list *anchors)
{
	u64 signature = list->kind == JIT_LIST_GDB ? 0 : memory.since;

	vec_for_each(anchor, anchors) {
		u64 part = list->kind == JIT_LIST_GDB ?
				   gdb_list_signature(memory, anchor->start) :
				   memory_read(memory, &(u8){ 0 }, 1, anchor->start);

		if (!part)
			return 0;
		signature = hash_u64(signature ^ part) | 1;
	}
	return signature;
}

static void update(struct jit_list *list, struct memory memory, const range_list *anchors)
{
	u64 now = memory.since = now_ns(), signature = signature_of(list, memory, anchors);

	list->has_ended = !signature;
	if (list->has_ended || (signature != list->signature &&
				(now < list->next_time || !walk(list, memory, anchors, now))))
		return;
	list->signature = signature;
	list->read_time = now;
}

/* A new image may have the address and the size of a freed one, and so look like it in the list. */
static bool is_replaced(struct jit_list *list, struct jit_entry *entry, struct memory memory)
{
	u64 hash, now;

	if (entry->until != STILL_THERE || entry->check_time >= memory.since)
		return false;
	now = now_ns();
	hash = hash_source(memory, entry->source);
	if (!hash || hash == entry->hash) {
		entry->check_time = now;
		entry->last_seen = max(entry->last_seen, list->read_time);
		return false;
	}
	entry->last_seen = list->read_time = entry->check_time;
	list->signature = 0;
	retire(list, entry, now);
	return true;
}

const struct jit_object *jit_list_find(struct jit_list *list, struct memory memory,
				       const range_list *anchors, u64 address)
{
	u64 time = memory.since;
	struct jit_entry *entry;

	if (!anchors->count)
		return NULL;
	if (list->read_time < time)
		update(list, memory, anchors);
	entry = jit_index_find(&list->index, address, time);
	if (entry && is_replaced(list, entry, memory)) {
		update(list, memory, anchors);
		entry = jit_index_find(&list->index, address, time);
	}
	/* A rule is tried against the stack anyway, so only a name needs more certainty. */
	if (!entry || list->kind == JIT_LIST_LIBGCC ||
	    (entry->first_seen <= time && time <= entry->last_seen))
		return entry ? &entry->object : NULL;
	if (list->replaces || (list->read_time < time && !list->has_ended))
		return NULL;
	return &entry->object;
}
