// SPDX-License-Identifier: BSD-2-Clause
#include "record/naming.h"

#include "base/log.h"
#include "base/text.h"
#include "symbolize/binary.h"

#define UNKNOWN_NAME "[unknown]"

static u32 add_frame(struct naming *naming, enum frame_kind kind, const char *name,
		     const char *module)
{
	struct frame frame = {
		.kind = kind,
		.name = profile_add_string(naming->profile, name),
		.module = profile_add_string(naming->profile, module),
	};

	return profile_add_frame(naming->profile, frame);
}

void naming_init(struct naming *naming, struct profile *profile, struct program *program)
{
	*naming = (struct naming){ .profile = profile, .program = program };
	naming->unknown_frame = add_frame(naming, FRAME_NATIVE, UNKNOWN_NAME, "");
	naming->truncated_frame = add_frame(naming, FRAME_TRUNCATED, "[truncated]", "");
}

void naming_deinit(struct naming *naming)
{
	u64map_deinit(&naming->kernel_frames);
}

static u32 name_native(struct naming *naming, const struct mapping *mapping, u64 address)
{
	struct mapped_file *file = mapping->file;
	struct function function = { .start = mapping_file_offset(mapping, address) };
	char *unnamed __free = NULL;

	if (file->open_errno && !file->warned)
		log_warning("cannot open %s: %s; its code has no names and no unwind table",
			    file->path,
			    file->open_errno == ESTALE ? "it has been replaced" :
							 strerror(file->open_errno));
	file->warned = true;

	if (mapping_file_address(mapping, address, &address))
		function = binary_function_at(file->binary, address);
	if (!function.name)
		unnamed = xasprintf("%s+0x%llx", base_name(file->path), function.start);
	return add_frame(naming, FRAME_NATIVE, function.name ?: unnamed, file->path);
}

/* The caches hold a frame's number plus one. */
u32 push_native(struct naming *naming, u32 stack, const struct mapping *mapping, u64 address)
{
	struct u64map_slot *slot;

	if (!mapping || !mapping->file)
		return profile_add_call(naming->profile, stack, naming->unknown_frame);
	slot = u64map_insert(&mapping->file->frames, mapping_file_offset(mapping, address));
	if (!slot->value)
		slot->value = name_native(naming, mapping, address) + 1ULL;
	return profile_add_call(naming->profile, stack, slot->value - 1);
}

static u32 name_kernel(struct naming *naming, u64 address)
{
	const char *symbol = program_name_address(naming->program, address) ?: UNKNOWN_NAME;
	const char *module = strchr(symbol, ' ');
	char *name __free = xstrndup(symbol, strcspn(symbol, " "));

	return add_frame(naming, FRAME_KERNEL, name, module ? module + 1 : "[kernel]");
}

u32 push_kernel(struct naming *naming, u32 stack, u64 address)
{
	struct u64map_slot *slot = u64map_insert(&naming->kernel_frames, address);

	if (!slot->value)
		slot->value = name_kernel(naming, address) + 1ULL;
	return profile_add_call(naming->profile, stack, slot->value - 1);
}
