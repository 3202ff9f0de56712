// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/sites.h"

#include "base/text.h"
#include "report/html/spans.h"
#include "report/idle.h"

/* Sites of the profiles that agree in all this become one site of the page. */
struct page_site {
	u32 thread;
	u32 nodes[NR_FRAME_CHOICES];
	u32 idle_values; /* a bit for each value in which it is summed apart */
};

/* The two sides of a diff share the threads that they call the same. */
struct page_thread {
	u32 process; /* a label, like @name */
	u32 name;
	u32 id; /* in a single profile */
};

struct site_writer {
	struct page *page;
	u32 nr_values;
	struct intern_table threads;
	struct intern_table sites;
	u32 *page_threads[NR_SIDES]; /* by thread of the profile; NO_THREAD until it is needed */
	u32 *page_sites[NR_SIDES];   /* by site of the profile */
};

#define NO_THREAD (~0U)

/* A shallow copy of @profile whose totals have @value for their weight. Its timeline does not. */
static struct profile weighed_by(const struct profile *profile, u32 value)
{
	struct profile copy = *profile;

	swap(copy.metadata.values[WEIGHT], copy.metadata.values[value]);
	swap(copy.totals[WEIGHT], copy.totals[value]);
	return copy;
}

/* A diff has the values up to the first that its sides do not share. */
static u32 count_values(const struct page *page)
{
	const struct metadata *first = &page->profiles[first_side(page)]->metadata;
	const struct metadata *last = &page->profiles[AFTER]->metadata;
	u32 count = 1;

	while (count < metadata_nr_values(first) &&
	       !strcmp(first->values[count].name, last->values[count].name))
		count++;
	return count;
}

static u32 add_thread(struct site_writer *writer, const struct profile *profile, u32 id)
{
	struct page *page = writer->page;
	const struct thread *entry = profile_thread(profile, id);
	char *process __free = view_process_label(page->view, profile, id);
	char *name __free = view_thread_label(profile, id);
	struct page_thread thread = { .process = page_task_label(page, process) };
	bool is_diff = page->profiles[BEFORE];
	u32 count = writer->threads.count;

	thread.name = page_task_label(page, name);
	thread.id = is_diff ? 0 : id;
	id = intern(&writer->threads, &thread, sizeof(thread));
	if (id == count) {
		column_add_number(&page->columns, "thread.process", thread.process);
		column_add_number(&page->columns, "thread.label", thread.name);
		column_add_number(&page->columns, "thread.pid", is_diff ? 0 : entry->pid);
		column_add_number(&page->columns, "thread.named", thread_has_tid(entry));
		column_add_number(&page->columns, "thread.bare",
				  entry->spelling == SPELLING_NO_PROCESS);
	}
	return id;
}

/* By site, the @idle_values. A diff sets nothing apart, as in the terminal. */
static u8 *find_idle_values(const struct site_writer *writer, const struct profile *profile)
{
	u8 *bits = xcalloc(profile->sites.count, sizeof(*bits));

	for (u32 value = 0; value < writer->nr_values && !writer->page->profiles[BEFORE]; value++) {
		struct profile weighed = weighed_by(profile, value);
		bool *is_idle __free = find_idle_sites(&weighed);

		for (u32 site = 0; site < profile->sites.count; site++)
			bits[site] |= is_idle[site] << value;
	}
	return bits;
}

static void map_sites(struct site_writer *writer, enum diff_side side)
{
	const struct page *page = writer->page;
	const struct profile *profile = page->profiles[side];
	u8 *idle_values __free = find_idle_values(writer, profile);
	u32 *threads = xcalloc(profile->threads.count, sizeof(u32));

	for (u32 id = 0; id < profile->threads.count; id++)
		threads[id] = NO_THREAD;
	writer->page_threads[side] = threads;
	writer->page_sites[side] = xcalloc(profile->sites.count, sizeof(u32));
	for (u32 id = 0; id < profile->sites.count; id++) {
		struct page_site site = { .idle_values = idle_values[id] };
		u32 thread = profile_site(profile, id)->thread;

		if (!profile_has_values(profile, id))
			continue;
		if (threads[thread] == NO_THREAD)
			threads[thread] = add_thread(writer, profile, thread);
		site.thread = threads[thread];
		for (enum frame_choice choice = 0; choice < NR_FRAME_CHOICES; choice++)
			if (page->site_nodes[choice][side])
				site.nodes[choice] = page->site_nodes[choice][side][id];
		writer->page_sites[side][id] = intern(&writer->sites, &site, sizeof(site));
	}
}

static void add_site_columns(struct site_writer *writer)
{
	const struct page_site *sites = writer->sites.items;
	struct columns *columns = &writer->page->columns;
	u32 count = writer->sites.count;
	u64 *steps __free = xcalloc(count, sizeof(u64));

	for (u32 id = 0; id < count; id++) {
		column_add_number(columns, "site.thread", sites[id].thread);
		column_add_number(columns, "site.idle", sites[id].idle_values);
	}
	for (enum frame_choice choice = 0; choice < NR_FRAME_CHOICES; choice++) {
		if (!writer->page->site_nodes[choice][AFTER])
			continue;
		for (u32 id = 0; id < count; id++)
			steps[id] = zigzag((u64)sites[id].nodes[choice] -
					   (id ? sites[id - 1].nodes[choice] : 0));
		column_add_numbers(columns, COLUMN_OF("site.step", choice), steps, count);
	}
}

static void add_weights(struct site_writer *writer, enum diff_side side, u32 value)
{
	const struct profile *profile = writer->page->profiles[side];
	u64 *weights __free = xcalloc(writer->sites.count, sizeof(u64));

	for (u32 id = 0; id < profile->sites.count && writer->sites.count; id++)
		weights[writer->page_sites[side][id]] += profile_total(profile, id, value);
	column_add_numbers(&writer->page->columns,
			   COLUMN_OF(side == AFTER ? "site.weight" : "site.before", value), weights,
			   writer->sites.count);
}

static void add_value(struct site_writer *writer, u32 value)
{
	struct page *page = writer->page;
	struct profile before = weighed_by(page->profiles[first_side(page)], value);
	struct profile after = weighed_by(page->profiles[AFTER], value);
	double scale[NR_SIDES];
	const struct metadata *metadata =
		diff_choose_scale(&before, &after, page->view->normalize, scale);

	column_add_text(&page->columns, "value.name", metadata->values[WEIGHT].name);
	column_add_text(&page->columns, "value.unit", metadata_unit(metadata));
	column_add_number(&page->columns, "value.nsec", metadata_weight_nsec(metadata));
	for (enum diff_side side = first_side(page); side < NR_SIDES; side++) {
		char *text __free = xasprintf("%.17g", scale[side]);

		if (page->profiles[BEFORE])
			column_add_text(&page->columns, COLUMN_OF("diff.scale", value), text);
		add_weights(writer, side, value);
	}
}

static void add_timeline(struct site_writer *writer)
{
	const struct profile *profile = writer->page->profiles[AFTER];
	struct columns *columns = &writer->page->columns;
	struct time_axis axis =
		add_time_columns(columns, profile, writer->page_sites[AFTER], writer->sites.count);

	if (!axis.nr_ticks)
		return;
	add_span_columns(columns, profile, writer->page->view, &axis, writer->page_threads[AFTER]);
	add_memory_columns(columns, profile, &axis);
}

void page_add_sites(struct page *page)
{
	struct site_writer writer = { .page = page, .nr_values = count_values(page) };

	for (enum diff_side side = first_side(page); side < NR_SIDES; side++)
		map_sites(&writer, side);
	add_site_columns(&writer);
	for (u32 value = 0; value < writer.nr_values; value++)
		add_value(&writer, value);
	if (!page->profiles[BEFORE] && profile_is_timed(page->profiles[AFTER]))
		add_timeline(&writer);

	intern_table_deinit(&writer.threads);
	intern_table_deinit(&writer.sites);
	for (enum diff_side side = 0; side < NR_SIDES; side++) {
		free(writer.page_threads[side]);
		free(writer.page_sites[side]);
	}
}
