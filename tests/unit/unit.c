// SPDX-License-Identifier: BSD-2-Clause
#include "tests/unit/unit.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/intern.h"
#include "base/io.h"
#include "base/log.h"
#include "symbolize/elf/file.h"

unsigned int nr_warnings;

static char *scratch;
static struct string_table scratch_paths;

u64 random_u64(void)
{
	static u64 counter;

	if (!counter)
		counter = hash_u64(strtoull(getenv("TEST_SEED") ?: "1", NULL, 0));
	return hash_u64(hash_u64(++counter));
}

u64 random_below(u64 limit)
{
	return random_u64() % limit;
}

static void remove_scratch(void)
{
	shell_succeeds("rm -rf \"$T\"");
}

static const char *scratch_folder(void)
{
	if (!scratch) {
		scratch = xasprintf("%s/bpfprof-unit-XXXXXX", getenv("TMPDIR") ?: "/tmp");
		assert_non_null(mkdtemp(scratch));
		atexit(remove_scratch);
	}
	return scratch;
}

const char *scratch_path(const char *name)
{
	char *path __free = xasprintf("%s/%s", scratch_folder(), name);
	u32 id = intern_string(&scratch_paths, path);

	return scratch_paths.strings.items[id];
}

bool shell_succeeds(const char *format, ...)
{
	char command[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	return !setenv("T", scratch_folder(), 1) && !system(command);
}

struct bytes read_file(const char *path)
{
	int fd __close = open(path, O_RDONLY);
	struct bytes bytes = {};
	struct stat st;

	expect(!fstat(fd, &st), "cannot open %s", path);
	assert_false(read_at(fd, vec_extend(&bytes, st.st_size), st.st_size, 0));
	return bytes;
}

void put_integer(struct bytes *bytes, u64 value, size_t size)
{
	for (; size; size--, value >>= 8)
		vec_push(bytes, value);
}

const char *build_specimen(const char *name, const char *flags)
{
	shell("gcc -O2 -o \"$T/%s\" tests/unit/specimen.c %s", name, flags);
	return scratch_path(name);
}

const char *build_nested(const char *name, const char *compiler)
{
	shell("cd \"$T\" && mkdir -p src && cp \"$OLDPWD/tests/unit/nested.cc\" src && "
	      "%s -O2 -c src/nested.cc -o %s.o && %s -O2 %s.o -o %s",
	      compiler, name, compiler, name, name);
	return scratch_path(name);
}

void pack_mini_debug_info(const char *path, const char *filter)
{
	shell("P='%s' && objcopy --only-keep-debug \"$P\" \"$T/mini\" && "
	      "%s < \"$T/mini\" | xz -0 > \"$T/mini.xz\" && strip \"$P\" && "
	      "objcopy --add-section .gnu_debugdata=\"$T/mini.xz\" \"$P\"",
	      path, filter);
}

u64 address_of(const char *path, const char *symbol)
{
	char text[32];

	shell("nm '%s' | awk '$3 == \"%s\" { print $1 }' > \"$T/address\"", path, symbol);
	expect(read_text(text, sizeof(text), "%s", scratch_path("address")) > 0, "%s has no %s",
	       path, symbol);
	return strtoull(text, NULL, 16);
}

static void count_warning(enum log_level level, const char *line)
{
	nr_warnings++;
}

struct binary *open_binary_with(const char *path, struct debug_search search)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	expect(fd >= 0, "cannot open %s", path);
	log_set_handler(count_warning, LOG_WARNING);
	nr_warnings = 0;
	return binary_open(fd, path, search);
}

struct binary *open_binary(const char *path)
{
	return open_binary_with(path, (struct debug_search){ .root_fd = -1 });
}

const struct location *locate(struct binary *binary, u64 address, bool lines)
{
	static struct location location;

	binary_locate(binary, address, lines, &location);
	return &location;
}

struct range section_of(const char *path, const char *name)
{
	int fd __close = open(path, O_RDONLY);
	struct elf_section section;
	struct damage damage = {};
	struct elf_file file;

	assert_true(elf_file_open(&file, fd, NULL, lseek(fd, 0, SEEK_END), &damage));
	expect(elf_section_by_name(&file, name, &section), "%s has no %s", path, name);
	elf_file_close(&file);
	return (struct range){ section.header.sh_offset,
			       section.header.sh_offset + section.header.sh_size };
}

void remove_section_headers(const char *path)
{
	int fd __close = open(path, O_RDWR);
	Elf64_Ehdr header;

	assert_false(read_at(fd, &header, sizeof(header), 0));
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	assert_int_equal(pwrite(fd, &header, sizeof(header), 0), sizeof(header));
}
