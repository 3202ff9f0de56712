// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/runtime.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "symbolize/binary.h"

#define RUNTIME_TYPE(name) &name##_runtime,
const struct runtime_type *const runtime_types[] = { FOR_EACH_RUNTIME(RUNTIME_TYPE) NULL };

static const struct attachment_type attached_runtime = { .size = sizeof(struct runtime) };

struct runtime *runtime_detect(int fd)
{
	struct damage damage = {}; /* ignored: the symbolizer will meet it too, and report it */
	struct elf_file file __cleanup(elf_file_close) = {};
	const GElf_Phdr *code = NULL;
	struct stat st;

	if (fstat(fd, &st) || !elf_file_open(&file, fd, NULL, st.st_size, &damage))
		return NULL;
	vec_for_each(segment, &file.segments)
		if (!code && elf_segment_is_code(segment))
			code = segment;
	if (!code || file.header.e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;

	for (const struct runtime_type *const *type = runtime_types; *type; type++) {
		struct runtime runtime;

		memset(&runtime, 0, sizeof(runtime)); /* layouts are compared as bytes */
		runtime.type = *type;
		runtime.code_offsets =
			(struct range){ code->p_offset, code->p_offset + code->p_filesz };
		runtime.code_address = code->p_vaddr;
		if (runtime.type->detect(&file, &runtime))
			return xmemdup(&runtime, sizeof(runtime));
	}
	return NULL;
}

/* The last file that runtime_foresee() was given, and what it found. */
static struct {
	struct stat file;
	struct runtime runtime; /* has no type if the file is no runtime */
} foreseen;

const struct runtime_type *runtime_foresee(int fd)
{
	struct runtime *found __free = NULL;
	struct stat st;

	if (fstat(fd, &st))
		return NULL;
	found = runtime_detect(fd);
	foreseen.file = st;
	foreseen.runtime.type = NULL;
	if (found)
		memcpy(&foreseen.runtime, found, sizeof(*found));
	return foreseen.runtime.type;
}

static struct runtime *recall_or_detect(int fd)
{
	const struct stat *known = &foreseen.file;
	struct stat st;

	if (fstat(fd, &st) || st.st_dev != known->st_dev || st.st_ino != known->st_ino ||
	    st.st_size != known->st_size || timespec_ns(st.st_ctim) != timespec_ns(known->st_ctim))
		return runtime_detect(fd);
	return foreseen.runtime.type ? xmemdup(&foreseen.runtime, sizeof(foreseen.runtime)) : NULL;
}

bool runtime_attach(struct mapped_file *file, int fd, u32 ignored)
{
	struct runtime *found __free = recall_or_detect(fd);

	if (found && ignored >> found->type->kind & 1) {
		found->problem = "--runtimes leaves it out";
		found->warned = true;
		found->generated = (struct range){};
	}
	if (found && found->generated.end) {
		u64 shift = found->code_address - found->code_offsets.start;

		binary_skip_gap(file->binary, (struct range){ found->generated.start + shift,
							      found->generated.end + shift });
	}
	return found &&
	       memcpy(attachment_get(&file->attachments, &attached_runtime), found, sizeof(*found));
}

struct runtime *runtime_of(const struct mapped_file *file)
{
	return file && file->is_runtime ? attachment_find(&file->attachments, &attached_runtime) :
					  NULL;
}

bool runtime_bias(const struct runtime *runtime, u64 start, u64 end, u64 offset, u64 *bias)
{
	*bias = start - offset + runtime->code_offsets.start - runtime->code_address;
	return offset < runtime->code_offsets.end &&
	       offset + (end - start) > runtime->code_offsets.start &&
	       !range_holds(runtime->generated, offset, end - start);
}

bool fetch_code_text(struct memory memory, u64 address, u64 max_size, char **text)
{
	char *fetched __free =
		memory_read_string(memory, address, min(max_size, (u64)MAX_CODE_TEXT));

	if (fetched) {
		free(*text);
		*text = xstrdup(fetched); /* the reader's buffer has the maximum size */
	}
	return fetched;
}

bool symbol_matches(const char *name, const char *const *patterns, size_t count)
{
	char *plain __free = xstrndup(name, strcspn(name, "."));

	for (size_t i = 0; i < count; i++)
		if ((*patterns[i] == *plain || strchr("*?[", *patterns[i])) &&
		    !fnmatch(patterns[i], plain, 0))
			return true;
	return false;
}
