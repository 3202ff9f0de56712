// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/runtime.h"

#include <fnmatch.h>

#include <sys/stat.h>

static const struct runtime_type *const types[] = {
	&cpython_runtime,
	&ruby_runtime,
	&pypy_runtime,
	&registered_runtime,
};

static struct runtime *detect_in(struct elf_file *file)
{
	const GElf_Phdr *code = NULL;

	vec_for_each(segment, &file->segments)
		if (!code && elf_segment_is_code(segment))
			code = segment;
	if (!code || file->header.e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct runtime runtime;

		memset(&runtime, 0, sizeof(runtime)); /* layouts are compared as bytes */
		runtime.type = types[i];
		runtime.code_offsets =
			(struct range){ code->p_offset, code->p_offset + code->p_filesz };
		runtime.code_address = code->p_vaddr;
		if (types[i]->detect(file, &runtime))
			return xmemdup(&runtime, sizeof(runtime));
	}
	return NULL;
}

/* Damage is left for whoever reads the file's names to report. */
struct runtime *runtime_detect(int fd)
{
	struct damage damage = {};
	struct runtime *runtime;
	struct elf_file file;
	struct stat st;

	if (fstat(fd, &st) || !elf_file_open(&file, fd, NULL, st.st_size, &damage))
		return NULL;
	runtime = detect_in(&file);
	elf_file_close(&file);
	return runtime;
}

bool runtime_bias(const struct runtime *runtime, u64 start, u64 end, u64 offset, u64 *bias)
{
	*bias = start - offset + runtime->code_offsets.start - runtime->code_address;
	return offset < runtime->code_offsets.end &&
	       offset + (end - start) > runtime->code_offsets.start;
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
