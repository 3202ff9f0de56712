// SPDX-License-Identifier: BSD-2-Clause
#include "process/jit/lists.h"

#include "base/hash.h"
#include "symbolize/jit/object.h"

/* The layouts of "JIT Compilation Interface" in GDB's manual. */
struct gdb_descriptor {
	u32 version, action;
	u64 relevant_entry, first_entry;
};

struct gdb_entry {
	u64 next, previous;
	u64 image, image_size;
};

#define GDB_VERSION 1

/* libgcc's struct object. Up to GCC 12, these form two lists. */
struct libgcc_object {
	u64 first_pc, text_base, data_base;
	u64 section; /* once it has been sorted, the address of a word that points to it */
	u64 flags;
	u64 next;
};

#define LIBGCC_SORTED 1
#define LIBGCC_FROM_ARRAY 2

/* From GCC 13, the objects are in a B-tree. */
struct libgcc_node {
	u64 lock;
	u32 count, is_leaf;
	union {
		struct {
			u64 separator, node;
		} children[15];
		struct {
			u64 start, size, object;
		} entries[10];
	};
};

#define MAX_TREE_DEPTH 8

/* While the list is changed, an entry's successor may not point back to it. */
bool list_gdb_images(struct memory memory, u64 descriptor, range_list *images)
{
	struct gdb_descriptor head;
	struct gdb_entry entry;
	u64 at, previous = 0;

	if (!memory_read(memory, &head, sizeof(head), descriptor))
		return false;
	at = head.version == GDB_VERSION ? head.first_entry : 0;
	for (u32 i = 0; at && i < MAX_LIST_READS; i++, previous = at, at = entry.next) {
		if (!memory_read(memory, &entry, sizeof(entry), at) ||
		    (previous && entry.previous != previous))
			return false;
		if (entry.image_size && entry.image_size <= MAX_JIT_IMAGE_SIZE)
			vec_push(images,
				 (struct range){ entry.image, entry.image + entry.image_size });
	}
	return !at;
}

u64 gdb_list_signature(struct memory memory, u64 descriptor)
{
	struct {
		struct gdb_descriptor head;
		struct gdb_entry first;
	} state = {};

	if (!memory_read(memory, &state.head, sizeof(state.head), descriptor))
		return 0;
	if (state.head.first_entry)
		memory_read(memory, &state.first, sizeof(state.first), state.head.first_entry);
	return hash_bytes(&state, sizeof(state)) | 1;
}

struct search {
	struct memory memory;
	u32 nr_reads;
	range_list *sections;
};

static bool read_at_pointer(struct search *search, void *buffer, size_t size, u64 address)
{
	return address && address % sizeof(u32) == 0 && search->nr_reads++ < MAX_LIST_READS &&
	       memory_read(search->memory, buffer, size, address);
}

/* A section starts with a CIE, and ends with a length of 0. Returns 0 if there is none. */
static u64 measure_section(struct search *search, u64 start)
{
	struct {
		u32 length, id;
		u8 version, augmentation;
	} cie;
	u32 length;

	if (!read_at_pointer(search, &cie, sizeof(cie), start) || cie.id ||
	    (cie.version != 1 && cie.version != 3) || (cie.augmentation && cie.augmentation != 'z'))
		return 0;
	for (u64 size = 0; size <= MAX_JIT_IMAGE_SIZE; size += sizeof(length) + length) {
		if (search->nr_reads++ >= MAX_LIST_READS ||
		    !memory_read(search->memory, &length, sizeof(length), start + size))
			return 0;
		if (!length)
			return size;
	}
	return 0;
}

/* Returns false if there is no object at @address. */
static bool add_object(struct search *search, u64 address, struct libgcc_object *object)
{
	u64 start, size;

	if (!read_at_pointer(search, object, sizeof(*object), address) ||
	    object->flags & LIBGCC_FROM_ARRAY)
		return false;
	start = object->section;
	if (object->flags & LIBGCC_SORTED && !read_at_pointer(search, &start, sizeof(start), start))
		return false;
	size = measure_section(search, start);
	if (size)
		vec_push(search->sections, (struct range){ start, start + size });
	return size;
}

static void add_list(struct search *search, u64 address)
{
	struct libgcc_object object;

	while (add_object(search, address, &object))
		address = object.next;
}

static void add_tree(struct search *search, u64 address, u32 depth)
{
	struct libgcc_object object;
	struct libgcc_node node;

	if (depth == MAX_TREE_DEPTH || !read_at_pointer(search, &node, sizeof(node), address) ||
	    node.is_leaf > 1 ||
	    node.count > (node.is_leaf ? ARRAY_SIZE(node.entries) : ARRAY_SIZE(node.children)))
		return;
	for (u32 i = 0; i < node.count; i++) {
		if (node.is_leaf)
			add_object(search, node.entries[i].object, &object);
		else
			add_tree(search, node.children[i].node, depth + 1);
	}
}

bool list_libgcc_sections(struct memory memory, struct range variables, range_list *sections)
{
	struct search search = { .memory = memory, .sections = sections };
	u64 word;

	search.memory.touched_only = true;
	for (u64 at = round_up(variables.start, sizeof(word)); at + sizeof(word) <= variables.end;
	     at += sizeof(word)) {
		if (!memory_read(memory, &word, sizeof(word), at))
			return false;
		add_list(&search, word);
		add_tree(&search, word, 0);
	}
	return true;
}
