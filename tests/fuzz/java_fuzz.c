// SPDX-License-Identifier: BSD-2-Clause
/* A JDK's release, a method's name, file and class, each of which ends with a 0, and its lines. */
#include "fuzz.h"
#include "runtime/runtime.h"

#ifdef HAS_RUNTIME_hotspot
#include "runtime/hotspot/names.h"
#include "runtime/hotspot/packed.h"

static char *take_text(struct cursor *input)
{
	char text[256];
	size_t length = 0;

	while (length < sizeof(text) - 1 && (text[length] = (char)cursor_u8(input)))
		length++;
	return xstrndup(text, length);
}
#endif

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
#ifdef HAS_RUNTIME_hotspot
	struct cursor input = cursor_over(data, size);
	u32 release = cursor_u8(&input);
	struct code code = {};

	code.name = take_text(&input);
	code.short_file = code.file = take_text(&input);
	code.scope = take_text(&input);
	hotspot_finish_code(NULL, &code, -1);
	use_string(code.name);
	use_string(code.short_file);
	for (u32 index = 0; index < 64; index += 7)
		hotspot_line(input, release, index);
	free(code.name);
	free(code.file);
	free(code.scope);
#endif
	return 0;
}
