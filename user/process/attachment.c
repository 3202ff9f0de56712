// SPDX-License-Identifier: BSD-2-Clause
#include "process/attachment.h"

#include <string.h>

#include "base/alloc.h"

struct attachment {
	struct attachment *next;
	const struct attachment_type *type;
	max_align_t state[];
};

#define for_each_attachment(item, list)                                                         \
	for (struct attachment *item = __atomic_load_n(&(list)->first, __ATOMIC_ACQUIRE); item; \
	     item = item->next)

void *attachment_find(const struct attachments *list, const struct attachment_type *type)
{
	for_each_attachment(item, list)
		if (item->type == type)
			return item->state;
	return NULL;
}

void *attachment_get(struct attachments *list, const struct attachment_type *type)
{
	void *state = attachment_find(list, type);
	struct attachment *item;

	if (state)
		return state;
	item = xcalloc(1, sizeof(*item) + type->size);
	*item = (struct attachment){ list->first, type };
	__atomic_store_n(&list->first, item, __ATOMIC_RELEASE);
	return item->state;
}

void attachments_inherit(struct attachments *child, const struct attachments *parent)
{
	for_each_attachment(item, parent)
		if (item->type->is_inherited)
			memcpy(attachment_get(child, item->type), item->state, item->type->size);
}

void attachments_invalidate(struct attachments *list)
{
	for_each_attachment(item, list)
		if (item->type->invalidate)
			item->type->invalidate(item->state);
}

size_t attachments_memory(const struct attachments *list)
{
	size_t total = 0;

	for_each_attachment(item, list)
		total += item->type->memory ? item->type->memory(item->state) : 0;
	return total;
}

void attachments_deinit(struct attachments *list)
{
	for (struct attachment *item; (item = list->first); free(item)) {
		list->first = item->next;
		if (item->type->deinit)
			item->type->deinit(item->state);
	}
}
