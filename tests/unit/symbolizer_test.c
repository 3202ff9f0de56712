// SPDX-License-Identifier: BSD-2-Clause
/* Compares our functions, inline chains and lines with llvm-symbolizer's, at seeded addresses. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#include "base/text.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf/source_path.h"
#include "tests/unit/unit.h"

#define ADDRESSES 10000

/* One frame of llvm-symbolizer's output: a line with the name, and a line with FILE:LINE:COLUMN. */
struct their_frame {
	char *name, *plain_name, *file;
	u32 line;
};

struct comparison {
	struct binary *binary;
	char *symbols; /* nm's demangled list of the reference file's symbols */
	/* The unread output of llvm-symbolizer, with linkage names and plain names side by side. */
	char *output;
	unsigned int inlined, with_lines, different;
};

static char *read_output(const char *name)
{
	struct bytes text = read_file(scratch_path(name));

	vec_push(&text, '\0');
	return (char *)text.items;
}

static char *take_line(struct comparison *c)
{
	char *line = strsep(&c->output, "\n");

	assert_non_null(line);
	return line;
}

/* Parses the frames of one address, innermost first, and returns their number. */
static u32 take_frames(struct comparison *c, struct their_frame *frames)
{
	u32 count = 0;

	for (char *names; (names = take_line(c))[0] != '\t'; count++) {
		char *name = strsep(&names, "\t"), *file = strchr(take_line(c), '\t') + 1, *colon;

		assert_true(count < MAX_INLINE_DEPTH);
		*strrchr(file, ':') = '\0';
		colon = strrchr(file, ':');
		*colon = '\0';
		frames[count] =
			(struct their_frame){ name, names, file, strtoul(colon + 1, NULL, 10) };
	}
	return count;
}

/* We may choose another alias, so their name need only be a symbol at the same address. */
static bool same_function(struct comparison *c, const struct location *ours, const char *theirs)
{
	const char *name = ours->frames[0].name;
	char *our_line __free = xasprintf("%016llx %s\n", ours->start, name ?: "");
	char *their_line __free =
		xasprintf("%016llx %.*s\n", ours->start, (int)strcspn(theirs, "@"), theirs);

	return !strcmp(name, theirs) ||
	       (strstr(c->symbols, our_line) && strstr(c->symbols, their_line));
}

/* Where there is no mangled name, we prefix the plain name with its scopes. */
static bool same_call(const char *ours, const char *demangled, const char *plain)
{
	char *unqualified __free = xasprintf("::%s", plain);

	if (demangled)
		return !strcmp(ours, demangled);
	return !strcmp(ours, plain) || has_suffix(ours, unqualified);
}

static bool same_place(const struct source_frame *ours, const struct their_frame *theirs)
{
	char *path __free = source_path("", theirs->file);

	/* llvm-symbolizer repeats a relative build directory at the start of the path. */
	return ours->line == theirs->line && (!ours->line || has_suffix(path, ours->file));
}

static bool agrees(struct comparison *c, const struct location *ours,
		   const struct their_frame *theirs, u32 count)
{
	if (ours->count != count)
		return false;
	for (u32 i = 0; i < count; i++) {
		const struct their_frame *frame = &theirs[count - 1 - i];
		struct demangler demangler = {};
		char *demangled __free = demangle(&demangler, frame->name);
		const char *name = demangled ?: frame->name;

		if (!same_place(&ours->frames[i], frame) ||
		    !(i ? same_call(ours->frames[i].name, demangled, frame->plain_name) :
			  same_function(c, ours, name)))
			return false;
	}
	return true;
}

static void compare_at(struct comparison *c, u64 address)
{
	const struct location *ours = locate(c->binary, address, true);
	const struct source_frame *leaf = &ours->frames[ours->count - 1];
	struct their_frame theirs[MAX_INLINE_DEPTH] = {};
	u32 count = take_frames(c, theirs);

	c->inlined += ours->count > 1;
	c->with_lines += !!leaf->line;
	if (ours->frames[0].name && agrees(c, ours, theirs, count))
		return;
	if (c->different++ < 10)
		print_error(
			"%#llx: ours is %u deep in %s, at %s %s:%u; theirs %u in %s, at %s %s:%u\n",
			address, ours->count, ours->frames[0].name ?: "?", leaf->name ?: "?",
			leaf->file ?: "?", leaf->line, count, theirs[count - 1].name,
			theirs[0].name, theirs[0].file, theirs[0].line);
}

/* Draws bytes of the functions that nm lists, all equally likely; padding has no name to check. */
static void draw_addresses(u64 *addresses)
{
	FILE *sizes = fopen(scratch_path("sizes"), "r"),
	     *out = fopen(scratch_path("addresses"), "w");
	VEC(struct range) functions = {};
	u64 total = 0;
	char line[64];

	while (fgets(line, sizeof(line), sizes)) {
		char *rest;
		u64 start = strtoull(line, &rest, 16), size = strtoull(rest, NULL, 16);

		/*
		 * @start is the running total of sizes, and @end the address that it corresponds
		 * to.
		 */
		vec_push(&functions, (struct range){ total += size, start + size });
	}
	expect(functions.items && total > ADDRESSES, "nm lists only %llu bytes of code", total);
	for (int n = 0; n < ADDRESSES; n++) {
		u64 byte = random_below(total);
		size_t at = partition_point(functions.count, i, functions.items[i].start <= byte);

		addresses[n] = functions.items[at].end - (functions.items[at].start - byte);
		fprintf(out, "%#llx\n", addresses[n]);
	}
	fclose(sizes);
	fclose(out);
	vec_deinit(&functions);
}

/* llvm-symbolizer reads @reference, which has the same code as @path, plus symbols and DWARF. */
static void compare_all(const char *path, const char *reference)
{
	struct comparison c = { .binary = open_binary(path) };
	char *output __free = NULL, *symbols __free = NULL;
	static u64 addresses[ADDRESSES];

	shell("nm -S '%s' | awk '$3 ~ /^[TtWi]$/ { print $1, $2 }' | sort -u > \"$T/sizes\"",
	      reference);
	shell("nm '%s' | sed 's/ . / /; s/@.*//; s/\\./ ./' | c++filt -p | sed 's/ \\././' > \"$T/symbols\"",
	      reference);
	draw_addresses(addresses);
	shell("cd \"$T\" && for names in linkage short; do DEBUGINFOD_URLS= llvm-symbolizer "
	      "--no-demangle --functions=$names --obj='%s' < addresses > $names; done && "
	      "paste linkage short > theirs",
	      reference);
	output = read_output("theirs");
	c.output = output;
	symbols = read_output("symbols");
	c.symbols = symbols;
	for (int i = 0; i < ADDRESSES; i++)
		compare_at(&c, addresses[i]);
	binary_close(c.binary);
	print_message("# %u addresses are in inlined calls, and %u have lines\n", c.inlined,
		      c.with_lines);
	assert_int_equal(c.different, 0);
	assert_int_equal(nr_warnings, 0);
	assert_true(c.inlined > ADDRESSES / 10);
	assert_true(c.with_lines > ADDRESSES * 8 / 10);
}

static void libc(void **state)
{
	struct link_map *map;

	assert_false(dlinfo(dlopen("libc.so.6", RTLD_LAZY), RTLD_DI_LINKMAP, &map));
	shell("ln -s /usr/lib/debug/.build-id/$(readelf -n '%s' | "
	      "sed -n 's|.*Build ID: \\(..\\)|\\1/|p').debug \"$T/libc.debug\"",
	      map->l_name);
	compare_all(map->l_name, scratch_path("libc.debug"));
}

static void cxx(void **state)
{
	const char *path = scratch_path("containers");

	shell("%s -O2 -c tests/unit/containers.cc -o '%s.o' && g++ '%s.o' -o '%s'", (char *)*state,
	      path, path, path);
	compare_all(path, path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(libc),
		built_with(cxx, "g++ -g"),
		built_with(cxx, "clang++ -gdwarf-5"),
		built_with(cxx, "clang++ -gdwarf-5 -gsplit-dwarf"),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
