/* SPDX-License-Identifier: BSD-2-Clause */
/* The executable mappings of one process. */
#pragma once

#include "process/file.h"

struct mapping {
	u64 start;
	u64 end;
	u64 offset;
	/* When it was mapped. Before that, other unwind rules held for these addresses. */
	u64 since;
	struct mapped_file *file; /* a reference, or NULL for anonymous memory */
	bool contested;		  /* another file's code has been at these addresses */
};

/* Sorted, and without overlaps. */
typedef VEC(struct mapping) mapping_list;

/* The result holds a reference to the mapped file, which is opened if it is new. */
struct mapping mapping_from_report(struct file_table *files, const struct mapping_report *report);

/*
 * Puts @mapping over whatever was there, and takes over its reference. The kernel never reports
 * munmap(), but no code runs in a mapping that has gone. Returns whether a file was added or
 * replaced.
 */
bool mappings_add(mapping_list *list, struct mapping mapping);

/*
 * Sets @since in @mapping, which was read from /proc at @time, from the mappings that were known
 * @before events were lost. If different files have been at its addresses, it counts as new.
 */
void mapping_date_by(struct mapping *mapping, const mapping_list *before, u64 time);

void mappings_copy(mapping_list *list, const mapping_list *from);
void mappings_deinit(mapping_list *list);

const struct mapping *mapping_at(const mapping_list *list, u64 address);

/* The index of the first mapping that ends after @address. */
size_t mappings_after(const mapping_list *list, u64 address);

/* Declares @item as a pointer to each mapping that overlaps [from, to). */
#define mappings_for_each_in(item, list, from, to)                                      \
	for (const struct mapping *item =                                               \
		     (list)->count ? (list)->items + mappings_after(list, from) : NULL; \
	     item && item < (list)->items + (list)->count && item->start < (to); item++)

/* The part of @whole in [start, end), with a reference of its own. */
struct mapping mapping_part(struct mapping whole, u64 start, u64 end);

static inline u64 mapping_file_offset(const struct mapping *mapping, u64 address)
{
	return address - mapping->start + mapping->offset;
}

/* Whether a JIT compiler may put code there. x86-64 lists its vsyscall page in every process. */
static inline bool mapping_may_be_generated(const struct mapping *mapping)
{
	return mapping->file ? mapping->file->in_memory : (s64)mapping->start >= 0;
}

/*
 * Whether its code can be read only from the process. Some compilers run their code from a
 * temporary file, which is not even opened if it has been written since it was mapped.
 */
static inline bool mapping_is_generated(const struct mapping *mapping)
{
	return !mapping->file || !mapping->file->binary || mapping->file->is_foreign;
}

/*
 * Whether the next mapping of this kind must be seen quickly: it is generated code, a file that
 * could not be opened in time, or a runtime that the source has to be told of.
 */
static inline bool mapping_is_urgent(const struct mapping *mapping)
{
	return !mapping->file || mapping->file->open_errno || mapping->file->is_runtime;
}

/* Turns an address in the process into one in the mapped binary. False if there is no binary. */
bool mapping_file_address(const struct mapping *mapping, u64 address, u64 *file_address);
