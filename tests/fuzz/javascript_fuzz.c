// SPDX-License-Identifier: BSD-2-Clause
/* JavaScript source, whose first line also serves as the name of a script. */
#include "fuzz.h"
#include "runtimes/list.h"

#ifdef HAS_RUNTIME_v8
#include "runtime/v8/outline.h"
#include "runtime/v8/paths.h"
#endif

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
#ifdef HAS_RUNTIME_v8
	char *name __free = xstrndup((const char *)data, size);
	struct js_outline outline = {};
	u64 length = js_outline_scan(&outline, cursor_over(data, size));

	check(length <= 2 * size);
	vec_for_each(stretch, &outline.stretches)
		use_string(js_class_at(&outline, stretch->start));
	check(js_lines_before(outline.lines.items, outline.lines.count, length) ==
	      outline.lines.count);
	js_outline_deinit(&outline);
	name[strcspn(name, "\n")] = '\0';
	js_url_to_path(name);
	use_string(name);
#endif
	return 0;
}
