/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * State that a higher layer keeps with a process or a file, which knows nothing of its contents.
 * The module that owns the state describes it in a constant struct attachment_type, whose address
 * is the key. Only the main thread adds attachments to an object that other threads can see, but
 * any thread may find them.
 */
#pragma once

#include "base/types.h"

/* Every callback may be NULL. */
struct attachment_type {
	size_t size;
	/*
	 * A process has mapped or unmapped a file, or a file is evicted. This also comes before
	 * deinit(), except when the whole table is freed: the source has been closed by then.
	 */
	void (*invalidate)(void *state);
	void (*deinit)(void *state);
	/* The bytes that invalidate() would free, which count towards --memory-limit. */
	size_t (*memory)(const void *state);
	bool is_inherited; /* a forked child gets a bytewise copy */
};

/* A zeroed list is empty. */
struct attachments {
	struct attachment *first;
};

/* The state of @type, or NULL if there is none yet. */
void *attachment_find(const struct attachments *list, const struct attachment_type *type);

/* The state of @type, which starts zeroed and never moves. */
void *attachment_get(struct attachments *list, const struct attachment_type *type);

void attachments_inherit(struct attachments *child, const struct attachments *parent);
void attachments_invalidate(struct attachments *list);
size_t attachments_memory(const struct attachments *list);
void attachments_deinit(struct attachments *list);
