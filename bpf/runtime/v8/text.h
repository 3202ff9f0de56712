/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Copies a JavaScript string, which may be a tree of pieces, into a code note as UTF-16. */
#pragma once

#include "bpf/runtime/v8/table.h"

#define V8_MAX_TEXT_ROUNDS MAX_CODE_TEXT /* one for each character, and for each piece */

static __always_inline bool v8_push_piece(struct interp_walker *w, __u64 string)
{
	w->v8.text.pieces[w->v8.text.nr_pieces % V8_MAX_PIECES] = string;
	return w->v8.text.nr_pieces++ < V8_MAX_PIECES;
}

/* Opens the characters of @string, or else puts its pieces next in line. */
static __always_inline bool v8_open_piece(struct interp_walker *w, __u64 string)
{
	struct v8_walk *v = &w->v8;
	__u64 body, rest, length;
	__u32 type;

	if (!v8_read(w, string, V8_SMALL_SIZE))
		return false;
	type = v8_type(w);
	body = v8_field(__u64, w, V8_STRING_BODY);
	rest = v8_field(__u64, w, V8_STRING_REST);
	length = v->text.limit ?: v8_field(__u32, w, V8_STRING_LENGTH);
	switch (v8_representation(type)) {
	case V8_CONS:
		return v8_push_piece(w, rest) && v8_push_piece(w, body);
	case V8_SLICED:
		v->text.skipped = v8_smi(rest);
		v->text.limit = length;
		return v8_push_piece(w, body);
	case V8_THIN:
		return v8_push_piece(w, body);
	case V8_SEQUENTIAL:
		rest = string - V8_TAG + V8_STRING_BODY;
		break;
	case V8_EXTERNAL:
		break;
	default:
		return false;
	}
	v->text.width = v8_character_width(type);
	v8_open_bytes(w, rest + (__u64)v->text.skipped * v->text.width, length * v->text.width);
	v->text.skipped = v->text.limit = 0;
	return true;
}

static long v8_copy_character(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct v8_walk *v = &w->v8;
	__u64 size = v->text.size;

	if (v->table.has_failed || size > MAX_CODE_TEXT - sizeof(__u16))
		return 1;
	if (v8_has_bytes(w)) {
		v8_peek(w);
		*(__u16 *)(note_end(w) + size) = v->text.width == 1 ? (__u8)w->word : w->word;
		v->table.at += v->text.width;
		v->text.size += sizeof(__u16);
		return 0;
	}
	if (!v->text.nr_pieces)
		return 1;
	if (!v8_open_piece(w, v->text.pieces[--v->text.nr_pieces % V8_MAX_PIECES]))
		v->table.has_failed = true;
	return 0;
}

/* Makes @string the note's @part. Returns false if it is empty, or is no string. */
__noinline int v8_add_text(struct interp_walker *w, __u32 part, __u64 string)
{
	struct interp_walker *context = w;

	if (!w || part >= CODE_LINES)
		return false;
	w->v8.text.nr_pieces = w->v8.text.skipped = w->v8.text.limit = w->v8.text.size = 0;
	v8_open_bytes(w, 0, 0);
	v8_push_piece(w, string);
	bpf_loop(V8_MAX_TEXT_ROUNDS, v8_copy_character, &context, 0);
	if (w->v8.table.has_failed)
		return false;
	w->note.sizes[part] = w->v8.text.size;
	w->note.widths[part] = sizeof(__u16);
	return w->v8.text.size != 0;
}
