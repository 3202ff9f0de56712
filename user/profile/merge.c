// SPDX-License-Identifier: BSD-2-Clause
#include "profile/merge.h"

#include "profile/fiber.h"
#include "profile/row_copier.h"
#include "profile/state.h"

struct copy {
	struct profile *into;
	const struct profile *from;
	const struct selection *selection;
	struct row_copier rows;
	u64 shift;     /* added to times */
	u64 numerator; /* with @denominator, scales the weights */
	u64 denominator;
	u64 *carries; /* by site of @from: first its selected weight, then its remainder */
};

/* Cuts @sample down to its part in the selection, and returns whether there is one. */
static bool select_sample(const struct copy *copy, struct timed_sample *sample)
{
	const struct selection *selection = copy->selection;
	u64 start = max(sample->time, selection->from);
	u64 end = min(sample->time + (sample->span ?: 1), selection->to ?: ~0ULL);

	if (start >= end || (selection->sites && !selection->sites[sample->site]))
		return false;
	for (u32 i = 0; end - start < sample->span && i < MAX_VALUES; i++) {
		/* A wait counts where it starts, so the counts of adjacent ranges add up. */
		if (copy->from->metadata.values[i].unit != UNIT_COUNT)
			sample->values[i] =
				(unsigned __int128)sample->values[i] * (end - start) / sample->span;
		else if (start > sample->time)
			sample->values[i] = 0;
	}
	sample->span = min(sample->span, end - start);
	sample->time = start;
	if (selection->new_sites)
		sample->site = selection->new_sites[sample->site];
	return true;
}

static void mark_site(struct copy *copy, struct timed_sample sample)
{
	row_copier_map(&copy->rows, TABLE_SITES, sample.site);
	copy->carries[sample.site] += sample.values[WEIGHT];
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
		sample.values[WEIGHT] =
			scale(copy, sample.values[WEIGHT], &copy->carries[sample.site]);
	swap(sample.values[WEIGHT], sample.values[copy->selection->value]);
	sample.site = row_copier_map(&copy->rows, TABLE_SITES, sample.site);
	sample.time += copy->shift;
	profile_add_sample(copy->into, &sample);
}

/* What a thread's next selected sample must say about the samples that were left out before it. */
struct skipped {
	u32 fiber;
	bool has_switched;
	bool is_broken;
};

/* Whether @sample, which is left out, ends the unbroken run of the fiber @running. */
static bool breaks_run(const struct profile *profile, const struct timed_sample *sample, u32 fiber,
		       u32 running)
{
	u32 stack = profile_site(profile, sample->site)->stack;

	return sample->resumed || (fiber && fiber != running) ||
	       (sample->span && profile_stack_state(profile, stack) != STATE_RUNNABLE);
}

/* Without a timeline, each site stands as one sample. */
static void for_each_selected(struct copy *copy, void (*visit)(struct copy *, struct timed_sample))
{
	static const u64 none[MAX_VALUES];
	const struct profile *from = copy->from;
	struct skipped *by_thread __free = xcalloc(from->threads.count, sizeof(*by_thread));
	struct timed_sample sample;

	timeline_for_each(next, &from->timeline) {
		const struct site *site = profile_site(from, next->site);
		struct skipped *skipped = &by_thread[site->thread];
		u32 fiber = labels_fiber(from, site->labels);

		sample = *next;
		skipped->has_switched |= shows_fiber_switch(next, fiber);
		if (!select_sample(copy, &sample)) {
			skipped->is_broken |= skipped->has_switched &&
					      breaks_run(from, next, fiber, skipped->fiber);
			continue;
		}
		if (fiber) {
			sample.resumed |= skipped->is_broken;
			skipped->fiber = fiber;
			skipped->is_broken = false;
		}
		visit(copy, sample);
	}
	for (u32 site = 0; !from->keeps_samples && site < from->sites.count; site++) {
		sample = profile_site_sample(from, site);
		if (memcmp(sample.values, none, sizeof(none)) && select_sample(copy, &sample))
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
	return weight_unit(from) == UNIT_SAMPLES && from->period && into->period;
}

/* Copies the selected samples, converted to the rate and the start time that @into already has. */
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

	row_copier_init(&copy.rows, from, into);
	for_each_selected(&copy, mark_site);
	row_copier_copy(&copy.rows);
	share_out_carries(&copy);
	for_each_selected(&copy, add_sample);
	if (profile_is_timed(into))
		copy_readings(&copy);
	if (!from->keeps_samples && !selection->sites)
		into->nr_samples = nr_samples;
	row_copier_deinit(&copy.rows);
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
	/* The values are kept as far as both profiles have the same. */
	for (u32 i = WEIGHT + 1; i < MAX_VALUES; i++)
		if (a->values[i].unit != b->values[i].unit ||
		    strcmp(a->values[i].name, b->values[i].name))
			memset(&both.values[i], 0, (MAX_VALUES - i) * sizeof(*both.values));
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

	for (u32 i = WEIGHT + 1; i < metadata_nr_values(&metadata); i++)
		if (profile_sum(into, i) + profile_sum(from, i) >= MAX_WEIGHT)
			return false;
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
	swap(metadata.values[WEIGHT], metadata.values[selection->value]);
	rebuild(profile, &metadata, selection);
	if (!profile->keeps_samples && weight)
		profile->nr_samples = max((u64)((unsigned __int128)nr_samples *
						profile_sum(profile, selection->value) / weight),
					  (u64)profile->sites.count);
}
