// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/v8/names.h"

#include "runtime/v8/paths.h"
#include "runtime/v8/source.h"

/* Of V8's FunctionKind. */
#define FIRST_CONSTRUCTOR 3
#define LAST_CONSTRUCTOR 6
#define MEMBERS_INITIALIZER 24
#define STATIC_INITIALIZER 25

/* What replaces a note's CODE_LINES: the part of the script's lines that the function has. */
struct function_lines {
	u32 start, end;
	u32 starts[]; /* of each line after its first */
};

static void replace(char **text, char *new)
{
	free(*text);
	*text = new;
}

static void take_lines(struct code *code, const struct v8_source *source,
		       const struct js_outline *outline)
{
	const u32 *starts = outline->lines.items;
	size_t first = js_lines_before(starts, outline->lines.count, source->start);
	size_t count =
		max(js_lines_before(starts, outline->lines.count, source->end), first) - first;
	struct function_lines *lines;

	code->first_line = max((s64)first + 1 + source->line_offset, (s64)0);
	code->lines_size = sizeof(*lines) + count * sizeof(*starts);
	code->lines = xrealloc(code->lines, code->lines_size);
	lines = (struct function_lines *)code->lines;
	*lines = (struct function_lines){ source->start, source->end };
	if (count)
		memcpy(lines->starts, starts + first, count * sizeof(*starts));
}

/* A constructor has the name of its class already, and in some releases so has an initializer. */
static void qualify(struct code *code, const struct v8_source *source,
		    const struct js_outline *outline)
{
	const char *class = outline ? js_class_at(outline, source->start) : NULL;

	if (source->kind == MEMBERS_INITIALIZER)
		replace(&code->name, xstrdup("<instance_members_initializer>"));
	else if (source->kind == STATIC_INITIALIZER)
		replace(&code->name, xstrdup("<static_initializer>"));
	else if (!*code->name)
		replace(&code->name, xstrdup("<anonymous>"));
	else if (class && (source->kind < FIRST_CONSTRUCTOR || source->kind > LAST_CONSTRUCTOR))
		replace(&code->name, xasprintf("%s.%s", class, code->name));
}

static void describe_function(struct code *code, struct memory memory,
			      const struct runtime_sample *sample)
{
	const struct js_outline *outline;
	struct v8_source source;

	memcpy(&source, code->lines, sizeof(source));
	code->lines_size = 0;
	if (!*code->file)
		replace(&code->file, xstrdup("<eval>"));
	js_url_to_path(code->file);
	code->short_file = js_short_file(sample->process, code->file);

	outline = v8_outline_of(&source, code, memory, sample);
	qualify(code, &source, outline);
	if (outline && code->flags & V8_CODE_WANTS_LINES)
		take_lines(code, &source, outline);
}

bool v8_fetch_code(struct code *code, struct memory memory, const struct runtime_sample *sample)
{
	if (code->lines_size == sizeof(struct v8_source)) {
		describe_function(code, memory, sample);
	} else if (code->flags & V8_CODE_BUILTIN) {
		code->hidden = !*code->name;
		replace(&code->file, xstrdup("<built-in>"));
	} else {
		replace(&code->name, xstrdup(code->flags & V8_CODE_WASM ? "[wasm]" : "[regexp]"));
	}
	return true;
}

u32 v8_line_at(const struct runtime *runtime, const struct code *code, u32 position)
{
	const struct function_lines *lines = (const struct function_lines *)code->lines;

	if (code->lines_size < sizeof(*lines) || !position || position - 1 > lines->end)
		return code->first_line;
	return code->first_line + js_lines_before(lines->starts,
						  (code->lines_size - sizeof(*lines)) / sizeof(u32),
						  position - 1);
}
