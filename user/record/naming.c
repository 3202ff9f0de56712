// SPDX-License-Identifier: BSD-2-Clause
#include "record/naming.h"

#include <linux/perf_event.h>

#include "base/log.h"
#include "base/text.h"
#include "frame.h"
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

static u32 kernel_frame(struct naming *naming, u64 address)
{
	struct u64map_slot *slot = u64map_insert(&naming->kernel_frames, address);

	if (!slot->value)
		slot->value = name_kernel(naming, address) + 1ULL;
	return slot->value - 1;
}

/* Where a walk goes through an interrupt, it may leave a marker and start afresh. */
static bool was_interrupted(const u64 *addresses, size_t i)
{
	return i == 0 || addresses[i - 1] >= PERF_CONTEXT_MAX;
}

/* The link register is a frame only while the interrupted function has neither saved nor used it.
 */
static bool is_spare_lr(struct naming *naming, const u64 *addresses, size_t i, size_t count)
{
	if (!ARCH_KERNEL_STACK_HAS_LR || i == 0 || !was_interrupted(addresses, i - 1))
		return false;
	return (i + 1 < count && addresses[i + 1] == addresses[i]) ||
	       kernel_frame(naming, addresses[i] - 1) == kernel_frame(naming, addresses[i - 1]);
}

u32 push_kernel(struct naming *naming, u32 stack, const u64 *leaf_first, size_t count)
{
	for (size_t i = count; i--;) {
		u64 address = leaf_first[i];

		if (!address || address >= PERF_CONTEXT_MAX ||
		    is_spare_lr(naming, leaf_first, i, count))
			continue;
		address -= !was_interrupted(leaf_first, i);
		stack = profile_add_call(naming->profile, stack, kernel_frame(naming, address));
	}
	return stack;
}
