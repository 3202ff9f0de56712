// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/caption.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "report/view.h"

#define NAMES_IN_TITLE 3

const char *put_commas(char *buffer, u64 number)
{
	char digits[24], *out = buffer;
	int count = snprintf(digits, sizeof(digits), "%llu", number);

	for (int i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	return buffer;
}

/* The names of the busiest processes. */
static char *make_title(const struct profile *profile)
{
	u64 *weights __free = xcalloc(profile->strings.strings.count, sizeof(u64));
	char *title = NULL, *longer;
	u32 nr_names = 0;

	for (u32 site = 0; site < profile->sites.count; site++) {
		u32 name =
			profile_thread(profile, profile_site(profile, site)->thread)->process_name;

		nr_names += !weights[name] && profile_weight(profile, site);
		weights[name] += profile_weight(profile, site);
	}
	for (u32 rank = 0; rank < nr_names && rank < NAMES_IN_TITLE; rank++) {
		u32 best = 0;

		for (u32 name = 0; name < profile->strings.strings.count; name++)
			if (weights[name] > weights[best])
				best = name;
		weights[best] = 0;
		longer = xasprintf("%s%s%s", title ?: "", title ? ", " : "",
				   best ? profile_string(profile, best) : "[unnamed]");
		free(title);
		title = longer;
	}
	if (nr_names <= NAMES_IN_TITLE)
		return title ?: xstrdup("Empty profile");
	longer = xasprintf("%s and %u more", title, nr_names - NAMES_IN_TITLE);
	free(title);
	return longer;
}

static char *describe_event(const struct metadata *metadata)
{
	double rate;

	if (metadata->event_period)
		return xasprintf("every %s %s", with_commas(metadata->event_period),
				 metadata->event);
	if (!metadata->period)
		return xstrdup(metadata_kind(metadata));
	rate = (double)NSEC_PER_SEC / (double)metadata->period;
	return xasprintf(rate < 1000 ? "%s at %.4g Hz" : "%s at %.0f Hz", metadata_kind(metadata),
			 rate);
}

static void add_facts(phrase_list *facts, const struct profile *profile)
{
	const struct metadata *metadata = &profile->metadata;
	/* Folded text has weights, and nothing else. */
	u64 samples =
		*metadata_kind(metadata) ? profile->nr_samples : profile_total_weight(profile);
	time_t start = (time_t)(metadata->start / 1000000);
	char date[64];
	struct tm tm;

	if (*metadata_kind(metadata))
		vec_push(facts, printable(describe_event(metadata)));
	if (metadata->statistics[STAT_DURATION])
		vec_push(facts,
			 printable(xasprintf("%.2f s",
					     (double)metadata->statistics[STAT_DURATION] / 1e6)));
	vec_push(facts, printable(xasprintf("%s sample%s", with_commas(samples), plural(samples))));
	if (*metadata->host)
		vec_push(facts, printable(xasprintf("%s (%s)", metadata->host, metadata->arch)));
	if (start && gmtime_r(&start, &tm) && strftime(date, sizeof(date), "%F %R UTC", &tm))
		vec_push(facts, printable(xstrdup(date)));
}

static u64 weight_with(const struct profile *profile, enum frame_kind kind)
{
	bool *has_kind __free = profile_stacks_with(profile, kind);
	u64 weight = 0;

	for (u32 site = 0; site < profile->sites.count; site++)
		if (has_kind[profile_site(profile, site)->stack])
			weight += profile_weight(profile, site);
	return weight;
}

/* Says how many stacks have a frame of that kind, if any has. */
static void add_share(phrase_list *warnings, const struct profile *profile, enum frame_kind kind,
		      const char *predicate)
{
	u64 weight = weight_with(profile, kind);
	double share;

	if (!weight)
		return;
	share = 100.0 * (double)weight / (double)profile_total_weight(profile);
	vec_push(warnings, printable(xasprintf("%s%.1f%% of stacks %s", share < 0.1 ? "under " : "",
					       max(share, 0.1), predicate)));
}

static void add_warnings(phrase_list *warnings, const struct profile *profile)
{
	u64 lost = profile->metadata.statistics[STAT_LOST];
	u64 pauses = profile->metadata.statistics[STAT_THROTTLES];

	if (lost)
		vec_push(warnings,
			 printable(xasprintf("%s sample%s lost", with_commas(lost), plural(lost))));
	add_share(warnings, profile, FRAME_TRUNCATED, "truncated");
	add_share(warnings, profile, FRAME_MISSING, "lack a caller");
	if (pauses)
		vec_push(warnings, printable(xasprintf("throttled %s time%s", with_commas(pauses),
						       plural(pauses))));
}

void caption_init(struct caption *caption, const struct profile *profile)
{
	*caption = (struct caption){ .title = printable(make_title(profile)) };
	add_facts(&caption->facts, profile);
	add_warnings(&caption->warnings, profile);
}

static void free_phrases(phrase_list *phrases)
{
	vec_for_each(phrase, phrases)
		free(*phrase);
	vec_deinit(phrases);
}

void caption_deinit(struct caption *caption)
{
	free(caption->title);
	free_phrases(&caption->facts);
	free_phrases(&caption->warnings);
}
