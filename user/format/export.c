// SPDX-License-Identifier: BSD-2-Clause
#include "format/export.h"

void export_stack(const struct view *view, const struct profile *profile, u32 site,
		  bool with_owners, frame_list *frames)
{
	const struct site *entry = profile_site(profile, site);
	bool has_ids = thread_has_ids(profile_thread(profile, entry->thread));
	u32 nr_owners = view->threads && has_ids ? 2 : 1, *owners;

	view_stack(view, profile, entry->stack, frames);
	if ((!with_owners && has_ids && frames->count) ||
	    lacks_process(view, profile, entry->thread, frames))
		return;
	owners = vec_splice(frames, 0, 0, nr_owners);
	for (u32 i = 0; i < nr_owners; i++)
		owners[i] = profile->frames.count + 2 * entry->thread + i;
}

const struct frame *export_frame(const struct profile *profile, u32 frame)
{
	static const struct frame owner;

	return export_is_owner(profile, frame) ? &owner : profile_frame(profile, frame);
}

char *export_label(const struct view *view, const struct profile *profile, u32 frame)
{
	u32 owner = frame - profile->frames.count;

	if (!export_is_owner(profile, frame))
		return view_frame_label(view, profile, frame);
	return owner % 2 ? view_thread_label(profile, owner / 2) :
			   view_process_label(view, profile, owner / 2);
}

const char *export_file(const struct profile *profile, const struct frame *frame)
{
	return profile_string(profile, frame->file ?: frame->short_file);
}

u32 export_string(struct string_table *strings, const char *text)
{
	char *copy __free = printable(xstrdup(text));

	return intern_string(strings, copy);
}

char *export_loss(const struct metadata *metadata, enum statistic statistic)
{
	static const char *const losses[NR_STATS] = {
		[STAT_LOST] = "Samples lost",
		[STAT_DEEP_KERNEL] = "Kernel stacks cut short",
		[STAT_MISSING] = "Stacks that lack a caller",
		[STAT_UNREAD] = "Samples whose interpreted frames could not be read",
		[STAT_SIDEBAND_OVERFLOWS] = "Times that records of mappings were lost",
		[STAT_THROTTLES] = "Times that the kernel paused sampling",
	};
	u64 count = metadata->statistics[statistic];

	if (count && statistic > STAT_END_NO_STACK && statistic <= LAST_END_STAT)
		return xasprintf("Stacks that %s: %llu", statistic_reason(statistic), count);
	return count && losses[statistic] ? xasprintf("%s: %llu", losses[statistic], count) : NULL;
}
