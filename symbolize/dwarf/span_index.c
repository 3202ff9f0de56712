// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/span_index.h"

#include "base/sort.h"

static int by_place(const void *left, const void *right, void *context)
{
	const struct span *a = left, *b = right;

	if (a->parent != b->parent)
		return compare(a->parent, b->parent);
	return compare(a->from, b->from) ?: compare(a->child, b->child);
}

void span_index_finish(struct span_index *index)
{
	struct span *last = NULL;
	size_t kept = 0;

	sort_by_key(index->spans.items, index->spans.count, sizeof(struct span), by_place, NULL);
	vec_for_each(span, &index->spans) {
		if (last && last->parent == span->parent)
			span->from = max(span->from, last->to);
		if (span->from < span->to) {
			last = &index->spans.items[kept++];
			*last = *span;
		}
	}
	index->spans.count = kept;
}

u32 span_index_find(const struct span_index *index, u32 parent, u32 address)
{
	const struct span *spans = index->spans.items;
	size_t at = partition_point(index->spans.count, i,
				    spans[i].parent < parent ||
					    (spans[i].parent == parent && spans[i].to <= address));

	if (at == index->spans.count || spans[at].parent != parent || spans[at].from > address)
		return 0;
	return spans[at].child;
}
