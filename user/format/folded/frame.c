// SPDX-License-Identifier: BSD-2-Clause
#include "format/folded/frame.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "base/u64map.h"
#include "profile/folded_owner.h"
#include "profile/state.h"

#define DIGITS "0123456789"

/* The endings of compiled languages' sources and of binaries. Each stands between spaces. */
static const char native_endings[] =
	" c h i cc cp cpp cxx c++ hh hpp hxx h++ tcc ipp inl inc def in y l s asm m mm cu cuh rs go "
	"zig d f for f77 f90 f95 f03 f08 adb ads pas swift nim ml hs pyx pxd so dll dylib exe ";

/* "name (file:line)" */
struct place {
	char *name;
	char *file; /* in the same allocation */
	u32 line;
};

/* The name and the file may contain parentheses. If @text has another shape, the name is NULL. */
static struct place split_place(const char *text)
{
	size_t end = strlen(text), start = end, depth = 0;
	struct place place = {};
	char *colon;

	if (!has_suffix(text, ")"))
		return place;
	do {
		start--;
		depth += (text[start] == ')') - (text[start] == '(');
	} while (depth && start);
	if (start < 2 || text[start - 1] != ' ' || start + 2 == end)
		return place;

	place.name = xstrndup(text, end - 1);
	place.name[start - 1] = '\0';
	place.file = place.name + start + 1;
	colon = strrchr(place.file + 1, ':');
	if (colon && folded_number(colon + 1, strlen(colon + 1), &place.line) && place.line)
		*colon = '\0';
	return place;
}

static bool is_in_angles(const char *text)
{
	return *text == '<' && has_suffix(text, ">");
}

/* False for a native source file, a library, and the parameter list of a C++ name. */
static bool is_script(const char *file)
{
	const char *dot = strrchr(base_name(file), '.');
	char ending[16];
	int length;

	if (is_in_angles(file) || has_prefix(file, "(eval"))
		return true;
	if (!dot || !isalpha((u8)dot[1]))
		return false;
	length = (int)strcspn(dot + 1, ":"); /* py-spy writes ":0" for an unknown line */
	return snprintf(ending, sizeof(ending), " %.*s ", length, dot + 1) < (int)sizeof(ending) &&
	       !strpbrk(dot, " ,()<>*&") && !strcasestr(native_endings, ending);
}

static bool cut_suffix(char *text, const char *suffix)
{
	if (!has_suffix(text, suffix))
		return false;
	text[strlen(text) - strlen(suffix)] = '\0';
	return true;
}

static enum frame_kind cut_kind(char *text)
{
	if (cut_suffix(text, "_[k]"))
		return FRAME_KERNEL;
	if (cut_suffix(text, "_[i]"))
		return FRAME_INLINED;
	if (cut_suffix(text, "_[j]"))
		return FRAME_JIT;
	if (cut_suffix(text, " [eval]"))
		return FRAME_EVAL;
	if (!strcmp(text, "[truncated]"))
		return FRAME_TRUNCATED;
	if (!strcmp(text, "[missing]"))
		return FRAME_MISSING;
	if (state_of_frame_name(text) != STATE_RUNNING)
		return FRAME_STATE;
	return strcmp(text, "[gc]") ? FRAME_NATIVE : FRAME_GC;
}

bool is_folded_function(const char *text)
{
	char *name __free = xstrdup(text);
	struct place place;
	bool is_function;

	if (cut_kind(name) != FRAME_NATIVE)
		return true;
	place = split_place(name);
	is_function = place.name && (place.line || is_in_angles(place.name) ||
				     is_script(place.file) || strstr(place.file, ".so"));
	free(place.name);
	return is_function;
}

/* The module that a name such as "libz.so.1+0x4a20" refers to. */
static u32 module_in(struct profile *profile, const char *name)
{
	const char *plus = strrchr(name, '+');
	char *path __free = NULL;

	if (!plus || !has_prefix(plus, "+0x") || !plus[3] ||
	    plus[3 + strspn(plus + 3, DIGITS "abcdef")])
		return NO_MODULE;
	path = xstrndup(name, plus - name);
	return profile_add_module(profile, path, "");
}

static u32 add_frame(struct profile *profile, const char *text, const struct u64map *scripts)
{
	char *name __free = xstrdup(text);
	struct frame frame = { .kind = cut_kind(name) };
	struct place place = split_place(name);

	if (place.name) {
		u32 file = profile_add_string(profile, place.file);

		if (frame.kind == FRAME_NATIVE &&
		    (is_script(place.file) || u64map_get(scripts, file)))
			frame.kind = FRAME_INTERPRETED;
		if (frame.kind == FRAME_INTERPRETED || place.line) {
			frame.file = frame.short_file = file;
			frame.line = place.line;
			name[strlen(place.name)] = '\0';
		}
		free(place.name);
	}
	frame.name = profile_add_string(profile, name);
	if (frame.kind == FRAME_KERNEL)
		frame.module = profile_add_module(profile, "[kernel]", "");
	else if (frame.kind == FRAME_NATIVE)
		frame.module = module_in(profile, name);
	return profile_add_frame(profile, frame);
}

u32 *add_folded_frames(struct profile *profile, const struct string_table *texts)
{
	u32 *frames = xcalloc(texts->strings.count, sizeof(*frames));
	struct u64map scripts = {};

	/*
	 * A script whose name has no ending is recognised by its top level, as in "<module>
	 * (server)".
	 */
	vec_for_each(text, &texts->strings) {
		struct place place = split_place(*text);

		if (place.name && is_in_angles(place.name))
			u64map_insert(&scripts, profile_add_string(profile, place.file))->value = 1;
		free(place.name);
	}
	for (size_t i = 0; i < texts->strings.count; i++)
		frames[i] = add_frame(profile, texts->strings.items[i], &scripts);
	u64map_deinit(&scripts);
	return frames;
}
