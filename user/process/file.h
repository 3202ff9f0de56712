/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The files that processes have mapped. Each is held open once, and shared by all its mappings.
 *
 * Any thread may get a file, so that the file is opened while its process lives. Only the main
 * thread may read its contents.
 */
#pragma once

#include <pthread.h>

#include "base/u64map.h"
#include "process/attachment.h"
#include "process/procfs.h"
#include "symbolize/elf/embedded.h"

struct mapped_file {
	char *path;
	struct binary *binary; /* NULL if the file could not be opened */
	int open_errno;	       /* why it could not be opened */

	bool in_memory;			 /* made by memfd_create(), or in hugetlbfs */
	bool is_foreign;		 /* it is open, and is not an ELF file */
	struct range code;		 /* the offsets that span its executable segments */
	u64 outer_offset;		 /* where it starts in the file that it is embedded in */
	u64 copy_size;			 /* of our copy of an embedded file */
	u64 search_budget;		 /* bytes that embedded_find() may still search */
	VEC(struct elf_extent) embedded; /* the ELF files found inside this one */
	u64 device;
	u64 inode;
	u32 references;
	u64 checked_time; /* when it was last seen to be unchanged */
	u64 last_used;	  /* when it was last mapped or had a frame in it */

	bool unwound;	 /* a stack has gone through it since it was opened or evicted */
	bool is_runtime; /* as the table's detect_runtime() said */
	struct attachments attachments;
};

struct file_table {
	pthread_mutex_t lock;
	VEC(struct mapped_file *) all;
	struct u64map current; /* the newest file, by a hash of device and inode */
	u64 copies_size;       /* of the embedded files */
	const char *const *debug_dirs;
	/* May be NULL. It is called as each file is opened, before another thread sees the file. */
	bool (*detect_runtime)(struct mapped_file *file, int fd, u32 ignored);
	u32 ignored_runtimes; /* its last argument */
};

void file_table_init(struct file_table *table, const char *const *debug_dirs);
void file_table_deinit(struct file_table *table);

/* A new reference to the file behind a mapping, or NULL if there is no file behind it. */
struct mapped_file *file_table_get(struct file_table *table, const struct mapping_report *report);

/* Like file_table_get(), but never gives a file that is embedded in the mapped one. */
struct mapped_file *file_table_get_whole(struct file_table *table,
					 const struct mapping_report *report);

/* Both accept NULL. A file without references stays in the table, in case it is mapped again. */
void file_get(struct mapped_file *file);
void file_put(struct mapped_file *file);

/* An array of all files, to be freed. The files in it are valid until the table is pruned. */
struct mapped_file **file_table_list(struct file_table *table, size_t *count);

/* Closes the files that have no reference and were last used before @time. */
void file_table_prune(struct file_table *table, u64 time);
