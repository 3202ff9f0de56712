// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/hotspot/names.h"

#include <fnmatch.h>

#include "base/text.h"
#include "base/utf8.h"

#define LAMBDA "$$Lambda"

static void fetch_symbol(struct memory memory, const struct hotspot_unread *unread,
			 enum code_part part, char **text)
{
	u64 symbol;
	u16 length;

	if (unread->symbols[part] &&
	    memory_read(memory, &symbol, sizeof(symbol), unread->symbols[part]) &&
	    memory_read(memory, &length, sizeof(length), symbol + unread->symbol.length))
		fetch_code_text(memory, symbol + unread->symbol.body, length, text);
}

/* If the process has gone, this one frame lacks its name, and the others keep theirs. */
bool hotspot_fetch_code(struct code *code, struct memory memory,
			const struct runtime_sample *sample)
{
	struct hotspot_unread unread;

	if (!(code->flags & HOTSPOT_CODE_UNREAD) || code->lines_size != sizeof(unread))
		return true;
	memcpy(&unread, code->lines, sizeof(unread));
	fetch_symbol(memory, &unread, CODE_NAME, &code->name);
	fetch_symbol(memory, &unread, CODE_FILE, &code->file);
	fetch_symbol(memory, &unread, CODE_SCOPE, &code->scope);

	free(code->lines);
	code->lines_size = min(unread.lines_size, (u32)MAX_CODE_PART);
	code->lines = xmalloc(code->lines_size);
	if (!memory_read(memory, code->lines, code->lines_size, unread.lines))
		code->lines_size = 0;
	return true;
}

/* The UTF-16 surrogate that three bytes stand for, or 0. */
static u32 surrogate_at(const char *text)
{
	const u8 *bytes = (const u8 *)text;

	if (bytes[0] != 0xed || bytes[1] < 0xa0 || !bytes[2])
		return 0;
	return 0xd000 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f);
}

/* The JVM's UTF-8 has a character beyond U+FFFF as two surrogates of three bytes each. */
static void join_surrogates(char *text)
{
	char *out = text;

	while (*text) {
		u32 high = surrogate_at(text);
		u32 code = high ? from_surrogates(high, surrogate_at(text + 3)) : 0;

		if (code) {
			out = put_utf8(out, code);
			text += 6;
		} else {
			*out++ = *text++;
		}
	}
	*out = '\0';
}

/*
 * Cuts off what differs from run to run: the address that a hidden class has after its name, and
 * the serial number of a lambda's class.
 */
static void make_stable(char *class)
{
	char *suffix = strrchr(class, '+');

	if (suffix && has_prefix(suffix, "+0x"))
		*suffix = '\0';
	suffix = strstr(class, LAMBDA "$");
	if (suffix)
		suffix[strlen(LAMBDA)] = '\0';
}

/* Whether Java's own stack traces leave the method out, since it only passes a call on. */
static bool is_adapter(const char *name)
{
	static const char *const patterns[] = {
		"*$$Lambda.*",
		"java.lang.invoke.LambdaForm$*",
		"java.lang.invoke.*$Holder.*",
		"java.lang.invoke.MethodHandle.linkTo*",
		"java.lang.invoke.MethodHandle.invokeBasic",
		"java.lang.invoke.VarHandleGuards.*",
		"java.lang.Thread.runWith",
		"java.security.AccessController.executePrivileged",
		"jdk.internal.reflect.Direct*HandleAccessor.invokeImpl",
		"jdk.internal.vm.Continuation.enter*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

/* The whole file is its path below a source folder, as in java/util/HashMap.java. */
static void set_file(struct code *code)
{
	char *name __free = code->file;
	int folder = *name ? (int)(base_name(code->scope) - code->scope) : 0;

	code->file = xasprintf("%.*s%s", folder, code->scope, name);
	code->short_file = code->file + folder;
}

void hotspot_finish_code(const struct runtime *runtime, struct code *code, int root_fd)
{
	char *method __free = NULL;

	code->is_plumbing = code->flags & HOTSPOT_CODE_STUB;
	if (!*code->scope || !*code->name) {
		if (!code->is_plumbing)
			*code->name = '\0';
		return;
	}
	join_surrogates(code->name);
	join_surrogates(code->file);
	join_surrogates(code->scope);
	make_stable(code->scope);
	set_file(code);

	for (char *slash = strchr(code->scope, '/'); slash; slash = strchr(slash, '/'))
		*slash = '.';
	method = code->name;
	code->name = xasprintf("%s.%s", code->scope, method);
	code->is_plumbing = is_adapter(code->name);
}
