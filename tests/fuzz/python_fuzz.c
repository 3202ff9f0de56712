// SPDX-License-Identifier: BSD-2-Clause
/*
 * After an 's', Python source. After any other byte, which is the minor version, a first line and a
 * position of 32 bits each, and a code object's line table. Other interpreters have theirs read in
 * BPF.
 */
#include <stdint.h>

#include "fuzz.h"
#include "runtime/python/outline.h"
#include "runtimes/list.h"

#ifdef HAS_RUNTIME_cpython
#include "runtime/cpython/layout.h"
#include "runtime/cpython/lines.h"
#endif

#define MAX_LOOKUPS 64

static void read_source(struct cursor source)
{
	struct outline outline = {};

	outline_scan(&outline, source);
	for (size_t i = 0; i < outline.entries.count;
	     i += 1 + outline.entries.count / MAX_LOOKUPS) {
		const struct outline_entry *entry = &outline.entries.items[i];
		const char *name = outline.names.items + entry->name;
		char *qualified __free = outline_qualify(&outline, entry->first_line, name);

		check(entry->parent <= i);
		use_string(qualified);
		free(outline_qualify(&outline, entry->last_line, "<lambda>"));
	}
	outline_deinit(&outline);
}

#ifdef HAS_RUNTIME_cpython
static void read_lines(u32 release, struct cursor input)
{
	u32 first_line = cursor_u32(&input);
	s32 position = (s32)cursor_u32(&input);

	check(cpython_line_at(release, input, first_line, position) <= INT32_MAX);
	for (s32 at = -4; at < MAX_LOOKUPS; at += 3)
		check(cpython_line_at(release, input, first_line, at) <= INT32_MAX);
}
#endif

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor input = cursor_over(data, size);
	u32 kind = cursor_u8(&input);

	if (kind == 's')
		read_source(cursor_over(data + 1, size - 1));
#ifdef HAS_RUNTIME_cpython
	else
		read_lines(PYTHON(kind), input);
#endif
	return 0;
}
