// SPDX-License-Identifier: BSD-2-Clause
#include "report/unnamed.h"

#include "base/text.h"
#include "base/utf8.h"

#define OFFSET_MARK "+0x"

/* How much of "libz.so.1.3.1+0x4a20" is the same in every release, or 0 for any other name. */
static size_t library_length(const char *name)
{
	const char *mark = strrchr(name, '+'), *digits, *version;

	if (!mark || !has_prefix(mark, OFFSET_MARK))
		return 0;
	digits = mark + strlen(OFFSET_MARK);
	if (!*digits || digits[strspn(digits, "0123456789abcdef")])
		return 0;
	version = strstr(name, ".so.");
	if (!version)
		return mark - name;
	version += strlen(".so.");
	if (version + strspn(version, "0123456789.") != mark)
		return mark - name;
	return version + strspn(version, "0123456789") - name;
}

bool frame_is_unnamed(const struct profile *profile, const struct frame *frame)
{
	return (frame->kind == FRAME_NATIVE || frame->kind == FRAME_EVAL) &&
	       library_length(profile_string(profile, frame->name));
}

char *library_label(const struct profile *profile, const struct frame *frame)
{
	const char *name = profile_string(profile, frame->name);
	char *label;

	if (!frame_is_unnamed(profile, frame))
		return NULL;
	label = xasprintf(*name == '[' ? "%.*s%s" : "[%.*s]%s", (int)library_length(name), name,
			  frame->kind == FRAME_EVAL ? " [eval]" : "");
	make_printable(label);
	return label;
}
