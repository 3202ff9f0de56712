// SPDX-License-Identifier: BSD-2-Clause
#include "report/spelling.h"

#include "base/text.h"

/* A path that needs more is spelled whole, which bounds the work on a crafted recording. */
#define MAX_ADDED_FOLDERS 16

void spelling_deinit(struct spelling *spelling)
{
	u64map_deinit(&spelling->ambiguous);
}

static u64 hash_text(const char *text)
{
	return hash_bytes(text, strlen(text));
}

/* @end follows a slash in @path. */
static const char *add_folder(const char *path, const char *end)
{
	const char *slash = memrchr(path, '/', end - 1 - path);

	return slash ? slash + 1 : path;
}

/* As a method of the JVM does, with its package. */
static bool names_folders(const char *name, const char *path, const char *end)
{
	for (; path < end; path++, name++)
		if (*name != (*path == '/' ? '.' : *path))
			return false;
	return true;
}

const char *spelling_of_file(const struct spelling *spelling, const struct profile *profile,
			     const struct frame *frame)
{
	const char *path = profile_string(profile, frame->file);
	const char *end = profile_string(profile, frame->short_file);

	if (!spelling->ambiguous.count || frame->kind != FRAME_INTERPRETED ||
	    !has_suffix(path, end))
		return end;
	end = path + strlen(path) - strlen(end);
	if (names_folders(profile_string(profile, frame->name), path, end))
		return end;
	for (int added = 0; end > path && u64map_get(&spelling->ambiguous, hash_text(end)); added++)
		end = added < MAX_ADDED_FOLDERS ? add_folder(path, end) : path;
	return end;
}

static void find_ambiguous(struct spelling *spelling, const struct profile *profile)
{
	struct u64map files __cleanup(u64map_deinit) = {}; /* by the hash of a spelling */

	for (u32 id = 0; id < profile->frames.count; id++) {
		const struct frame *frame = profile_frame(profile, id);
		struct u64map_slot *slot;

		if (frame->kind != FRAME_INTERPRETED || !frame->file)
			continue;
		slot = u64map_insert(&files, hash_text(spelling_of_file(spelling, profile, frame)));
		if (!slot->value)
			slot->value = frame->file;
		else if (slot->value != frame->file)
			u64map_insert(&spelling->ambiguous, slot->key)->value = true;
	}
}

bool spelling_add_files(struct spelling *spelling, const struct profile *profile)
{
	size_t at_first = spelling->ambiguous.count, count;

	/* A path that got longer may now collide with another, so repeat until nothing changes. */
	do {
		count = spelling->ambiguous.count;
		find_ambiguous(spelling, profile);
	} while (spelling->ambiguous.count > count);
	return count > at_first;
}
