// SPDX-License-Identifier: BSD-2-Clause
#include "profile/merge.h"

#include "profile/schema.h"
#include "profile/state.h"

struct copy {
	struct profile *into;
	const struct profile *from;
	const struct selection *selection;
	/* In @into, by those in @from. Until a row is copied, whether it is used. */
	u32 *ids[NR_TABLES];
	u64 shift;     /* added to times */
	u64 numerator; /* these two scale the weights */
	u64 denominator;
	u64 *carries; /* by site in @from; until they are shared out, its selected weight */
};

/* Later rows refer to earlier ones, so one pass backwards finds all that are used. */
static void mark_used(struct copy *copy, enum table table)
{
	const struct schema *schema = &schemas[table];

	for (u32 id = table_size(copy->from, table); id-- > schema->nr_fixed_rows;)
		for (u32 i = 0; copy->ids[table][id] && i < schema->nr_columns; i++)
			if (schema->columns[i] != PLAIN_NUMBER)
				copy->ids[schema->columns[i]][table_row(copy->from, table, id)[i]] =
					true;
}

static u32 copy_row(struct copy *copy, enum table table, u32 id)
{
	const struct schema *schema = &schemas[table];
	u32 row[MAX_COLUMNS];

	if (id < schema->nr_fixed_rows)
		return id;
	if (table == TABLE_STRINGS)
		return profile_add_string(copy->into, profile_string(copy->from, id));
	for (u32 i = 0; i < schema->nr_columns; i++) {
		row[i] = table_row(copy->from, table, id)[i];
		if (schema->columns[i] != PLAIN_NUMBER)
			row[i] = copy->ids[schema->columns[i]][row[i]];
	}
	return table_add_row(copy->into, table, row);
}

static void copy_tables(struct copy *copy)
{
	for (enum table table = NR_TABLES; table-- > TABLE_MODULES;)
		mark_used(copy, table);
	for (enum table table = 0; table < NR_TABLES; table++)
		for (u32 id = 0; id < table_size(copy->from, table); id++)
			if (copy->ids[table][id])
				copy->ids[table][id] = copy_row(copy, table, id);
}

/* Cuts @sample down to its part in the selection, and returns whether there is one. */
static bool select_sample(const struct selection *selection, struct timed_sample *sample)
{
	u64 start = max(sample->time, selection->from);
	u64 end = min(sample->time + (sample->span ?: 1), selection->to ?: ~0ULL);

	if (start >= end || (selection->sites && !selection->sites[sample->site]))
		return false;
	if (sample->span) {
		sample->weight = (unsigned __int128)sample->weight * (end - start) / sample->span;
		sample->span = end - start;
	}
	/* A wait counts where it starts, so that the counts of adjacent ranges add up. */
	if (start > sample->time)
		sample->count = 0;
	sample->time = start;
	return true;
}

static void mark_site(struct copy *copy, struct timed_sample sample)
{
	copy->ids[TABLE_SITES][sample.site] = true;
	copy->carries[sample.site] += sample.weight;
}

static u64 scale(const struct copy *copy, u64 weight, u64 *carry)
{
	unsigned __int128 scaled = (unsigned __int128)weight * copy->numerator + *carry;

	*carry = scaled % copy->denominator;
	return scaled / copy->denominator;
}

/*
 * What a site loses to rounding goes to the next site, and what a sample loses, to its site's next
 * sample. So the total is right, and each site is within 1, in whatever order the samples come.
 */
static void share_out_carries(struct copy *copy)
{
	u64 carry = copy->denominator / 2;

	for (u32 site = 0; site < copy->from->sites.count; site++) {
		u64 weight = copy->carries[site];

		copy->carries[site] = carry;
		scale(copy, weight, &carry);
	}
}

static void add_sample(struct copy *copy, struct timed_sample sample)
{
	if (copy->numerator != copy->denominator)
		sample.weight = scale(copy, sample.weight, &copy->carries[sample.site]);
	sample.site = copy->ids[TABLE_SITES][sample.site];
	sample.time += copy->shift;
	profile_add_sample(copy->into, &sample);
}

/* What a thread's next sample must tell of those that were left out before it. */
struct trail {
	u32 fiber;
	bool has_switched;
	bool is_broken;
};

static bool breaks_run(const struct profile *profile, const struct timed_sample *sample, u32 fiber)
{
	u32 stack = profile_site(profile, sample->site)->stack;

	return sample->resumed || (sample->fiber && sample->fiber != fiber) ||
	       (sample->span && profile_stack_state(profile, stack) != STATE_RUNNABLE);
}

/* Without a timeline, each site stands as one sample. */
static void for_each_selected(struct copy *copy, void (*visit)(struct copy *, struct timed_sample))
{
	const struct profile *from = copy->from;
	struct trail *trails __free = xcalloc(from->threads.count, sizeof(*trails));
	struct timed_sample sample;

	timeline_for_each(next, &from->timeline) {
		struct trail *trail = &trails[profile_site(from, next->site)->thread];

		sample = *next;
		trail->has_switched |= tells_of_switch(next);
		if (!select_sample(copy->selection, &sample)) {
			trail->is_broken |=
				trail->has_switched && breaks_run(from, next, trail->fiber);
			continue;
		}
		if (sample.fiber) {
			sample.resumed |= trail->is_broken;
			trail->fiber = sample.fiber;
			trail->is_broken = false;
		}
		visit(copy, sample);
	}
	for (u32 site = 0; !from->keeps_samples && site < from->sites.count; site++) {
		sample = (struct timed_sample){ .site = site,
						.weight = from->weights.items[site],
						.count = from->counts.items[site] };
		if (sample.weight && select_sample(copy->selection, &sample))
			visit(copy, sample);
	}
}

static void copy_readings(const struct copy *copy)
{
	const struct profile *from = copy->from;
	reading_list readings = {};

	vec_append(&readings, from->readings.items, from->readings.count);
	readings_cut(&readings, copy->selection->from,
		     min(from->metadata.statistics[STAT_DURATION], copy->selection->to ?: ~0ULL));
	vec_for_each(reading, &readings) {
		reading->time += copy->shift;
		reading->name = profile_add_string(copy->into, profile_string(from, reading->name));
		vec_push(&copy->into->readings, *reading);
	}
	vec_deinit(&readings);
}

static bool is_scaled(const struct metadata *from, const struct metadata *into)
{
	return from->unit == UNIT_SAMPLES && from->period && into->period;
}

/* By the rate and the start that @into already has. */
static void copy_samples(struct profile *into, const struct profile *from,
			 const struct selection *selection)
{
	bool scales = is_scaled(&from->metadata, &into->metadata);
	struct copy copy = {
		.into = into,
		.from = from,
		.selection = selection,
		.shift = into->metadata.start ? from->metadata.start - into->metadata.start : 0,
		.numerator = scales ? from->metadata.period : 1,
		.denominator = scales ? into->metadata.period : 1,
		.carries = xcalloc(from->sites.count, sizeof(u64)),
	};
	u64 nr_samples = into->nr_samples + from->nr_samples;

	for (enum table table = 0; table < NR_TABLES; table++)
		copy.ids[table] = xcalloc(table_size(from, table), sizeof(u32));
	for_each_selected(&copy, mark_site);
	copy_tables(&copy);
	share_out_carries(&copy);
	for_each_selected(&copy, add_sample);
	if (profile_is_timed(into))
		copy_readings(&copy);
	if (!from->keeps_samples && !selection->sites)
		into->nr_samples = nr_samples;
	for (enum table table = 0; table < NR_TABLES; table++)
		free(copy.ids[table]);
	free(copy.carries);
}

static void rebuild(struct profile *profile, const struct metadata *metadata,
		    const struct selection *selection)
{
	struct profile old = *profile;

	profile_init(profile);
	profile->metadata = *metadata;
	profile->keeps_samples = old.keeps_samples;
	copy_samples(profile, &old, selection);
	profile_deinit(&old);
}

static u64 least_known(u64 a, u64 b)
{
	return a && b ? min(a, b) : a | b;
}

static void keep_if_same(char *text, const char *other)
{
	if (strcmp(text, other))
		*text = '\0';
}

static struct metadata combine(const struct metadata *a, const struct metadata *b)
{
	struct metadata both = *metadata_kind(a) ? *a : *b;

	both.period = least_known(a->period, b->period);
	both.event_period = least_known(a->event_period, b->event_period);
	both.start = min(a->start, b->start);
	both.has_counts = a->has_counts && b->has_counts;
	for (enum statistic i = 0; i < NR_STATS; i++)
		both.statistics[i] = statistic_is_peak(i) ?
					     max(a->statistics[i], b->statistics[i]) :
					     a->statistics[i] + b->statistics[i];
	if (both.start)
		both.statistics[STAT_DURATION] = max(a->start + a->statistics[STAT_DURATION],
						     b->start + b->statistics[STAT_DURATION]) -
						 both.start;
	keep_if_same(both.host, b->host);
	keep_if_same(both.kernel, b->kernel);
	keep_if_same(both.arch, b->arch);
	keep_if_same(both.version, b->version);
	return both;
}

static unsigned __int128 scaled_total(const struct profile *profile,
				      const struct metadata *metadata)
{
	unsigned __int128 total = profile_total_weight(profile);

	return is_scaled(&profile->metadata, metadata) ?
		       total * profile->metadata.period / metadata->period + 1 :
		       total;
}

bool profile_merge_fits(const struct profile *into, const struct profile *from)
{
	struct metadata metadata = combine(&into->metadata, &from->metadata);

	return scaled_total(into, &metadata) + scaled_total(from, &metadata) < MAX_WEIGHT;
}

void profile_merge(struct profile *into, const struct profile *from)
{
	static const struct selection all;
	bool is_new = !into->nr_samples && !*metadata_kind(&into->metadata);
	struct metadata metadata =
		is_new ? from->metadata : combine(&into->metadata, &from->metadata);
	bool moves = into->keeps_samples && metadata.start != into->metadata.start;

	if (!is_new && (metadata.period != into->metadata.period || moves))
		rebuild(into, &metadata, &all);
	into->metadata = metadata;
	copy_samples(into, from, &all);
}

void profile_select(struct profile *profile, const struct selection *selection)
{
	struct metadata metadata = profile->metadata;
	u64 *duration = &metadata.statistics[STAT_DURATION];
	u64 nr_samples = profile->nr_samples, weight = profile_total_weight(profile);

	*duration = min(*duration, selection->to ?: ~0ULL);
	*duration -= min(*duration, selection->from);
	metadata.start += selection->from;
	rebuild(profile, &metadata, selection);
	if (!profile->keeps_samples && weight)
		profile->nr_samples = max((u64)((unsigned __int128)nr_samples *
						profile_total_weight(profile) / weight),
					  (u64)profile->sites.count);
}
