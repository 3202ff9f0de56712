// SPDX-License-Identifier: BSD-2-Clause
#include "report/spans.h"

#include "base/clock.h"

/* Times are in microseconds. */
#define DEFAULT_PERIOD 10000
#define PREEMPTION 10000 /* a fiber's run is assumed to continue across a gap this long */
#define ROUNDING 2	 /* between the pieces of one wait */
#define PERIODS_IN_STRETCH 10

struct site_facts {
	u32 fiber;
	u8 state;
	bool is_gc;
};

/* A sample, with the time that it is taken to cover. */
struct moment {
	struct timed_sample sample;
	struct site_facts facts;
	u64 index;
	u64 start;
	u64 end;
	u64 period;
};

/* A stretch of time in which the waits were subsampled, so that states are only estimated. */
struct stretch {
	bool is_open;
	u64 start;
	u64 end;
	u64 deadline; /* the stretch ends unless another subsampled wait comes by then */
	u64 weights[NR_STATES];
};

struct builder {
	struct spans *spans;
	bool has_states;
	bool is_whole; /* no filter has removed samples, so the thread ran during a short gap */
	struct moment last;
	struct stretch stretch;
	struct span run; /* the current run of a fiber; there is none while its value is 0 */
	bool run_has_run;
	bool has_switched; /* from one fiber to another */
};

static bool has_switches(const struct span_finder *finder)
{
	const struct profile *profile = finder->profile;

	for (u32 site = 0; site < profile->sites.count; site++)
		if (finder->sites[site].fiber > ROOT_FIBER)
			return true;
	return profile->timeline.has_resumed;
}

void span_finder_init(struct span_finder *finder, const struct profile *profile)
{
	bool *is_gc __free = profile_stacks_with(profile, FRAME_GC);
	bool has_gc = false;

	*finder = (struct span_finder){
		.profile = profile,
		.sites = xcalloc(profile->sites.count, sizeof(*finder->sites)),
	};
	for (u32 site = 0; site < profile->sites.count; site++) {
		u32 stack = profile_site(profile, site)->stack;

		finder->sites[site] =
			(struct site_facts){ labels_fiber(profile,
							  profile_site(profile, site)->labels),
					     profile_stack_state(profile, stack), is_gc[stack] };
		has_gc |= is_gc[stack];
	}
	finder->may_find = profile_is_timed(profile) && metadata_weight_nsec(&profile->metadata) &&
			   (profile->metadata.mode != MODE_CPU || has_gc || has_switches(finder));
}

void span_finder_deinit(struct span_finder *finder)
{
	free(finder->sites);
}

static u64 minus(u64 a, u64 b)
{
	return a - min(a, b);
}

static bool is_wait(const struct moment *moment)
{
	return moment->facts.state != STATE_RUNNING;
}

static bool is_subsampled_wait(const struct moment *moment)
{
	const struct timed_sample *sample = &moment->sample;

	return is_wait(moment) &&
	       sample->values[WEIGHT] > sample->span + sample->span / 2 + ROUNDING;
}

/* A thread that moves to another CPU may miss a tick. */
static u64 longest_gap(const struct moment *moment)
{
	return moment->period + PREEMPTION;
}

static bool follows_last(const struct builder *builder, const struct moment *moment)
{
	return moment->index && moment->start - builder->last.end <= longest_gap(moment);
}

static u64 lane_end(const span_list *lane)
{
	return lane->count ? vec_last(lane)->end : 0;
}

static void add_exact_state(span_list *lane, struct span span)
{
	struct span *last = lane->count ? vec_last(lane) : NULL;

	if (last && !last->share && last->value == span.value && last->site == span.site &&
	    span.start <= last->end + ROUNDING)
		last->end = span.end;
	else if (span_length(&span))
		vec_push(lane, span);
}

/*
 * Adds a span for each state of the stretch. The stretch is then empty, and starts at its old end.
 */
static void flush_stretch(struct stretch *stretch, span_list *lane)
{
	for (enum thread_state state = 0; state < NR_STATES; state++) {
		if (stretch->weights[state] && stretch->start < stretch->end)
			vec_push(lane, (struct span){ .start = stretch->start,
						      .end = stretch->end,
						      .share = stretch->weights[state],
						      .value = state });
		stretch->weights[state] = 0;
	}
	stretch->start = stretch->end;
}

/* Returns whether @moment became part of a stretch of subsampled waits. */
static bool add_to_stretch(struct stretch *stretch, span_list *lane, const struct moment *moment)
{
	const struct timed_sample *sample = &moment->sample;
	bool is_subsampled = is_subsampled_wait(moment);
	u64 reach = minus(moment->end, sample->values[WEIGHT]);

	if (stretch->is_open && ((is_subsampled ? reach : moment->start) > stretch->deadline ||
				 (!is_subsampled && sample->span > moment->period))) {
		flush_stretch(stretch, lane);
		stretch->is_open = false;
	}
	if (!stretch->is_open && !is_subsampled)
		return false;
	if (!stretch->is_open)
		*stretch = (struct stretch){ .is_open = true, .start = max(reach, lane_end(lane)) };
	if (is_subsampled)
		stretch->deadline = moment->end + PERIODS_IN_STRETCH * moment->period;
	stretch->end = moment->end;
	stretch->weights[moment->facts.state] += sample->values[WEIGHT];
	if (stretch->end - stretch->start >= PERIODS_IN_STRETCH * moment->period)
		flush_stretch(stretch, lane);
	return true;
}

static void add_state(struct builder *builder, const struct moment *moment)
{
	span_list *lane = &builder->spans->lanes[LANE_STATES];
	u64 last_end = builder->last.end;

	if (add_to_stretch(&builder->stretch, lane, moment))
		return;
	if (builder->is_whole && follows_last(builder, moment) &&
	    moment->start > last_end + ROUNDING)
		add_exact_state(lane, (struct span){ .start = last_end, .end = moment->start });
	add_exact_state(lane, (struct span){ .start = moment->start,
					     .end = moment->end,
					     .value = moment->facts.state,
					     .site = is_wait(moment) ? moment->sample.site : 0 });
}

static void extend(struct span *span, const struct moment *moment)
{
	span->end = moment->end;
	span->last = moment->index;
}

static void add_gc(struct builder *builder, const struct moment *moment)
{
	span_list *lane = &builder->spans->lanes[LANE_GC];

	if (!builder->last.facts.is_gc || !follows_last(builder, moment))
		vec_push(lane, (struct span){ .start = moment->start, .first = moment->index });
	extend(vec_last(lane), moment);
}

static void end_run(struct builder *builder)
{
	if (builder->run_has_run)
		vec_push(&builder->spans->lanes[LANE_FIBERS], builder->run);
	builder->run = (struct span){};
	builder->run_has_run = false;
}

/* A sample whose fiber could not be read neither ends a run nor makes it longer. */
static void add_fiber(struct builder *builder, const struct moment *moment)
{
	bool blocks = is_wait(moment) && moment->facts.state != STATE_RUNNABLE;
	u32 fiber = moment->facts.fiber;
	bool has_ended = blocks || moment->sample.resumed || (fiber && fiber != builder->run.value);
	bool may_go_on = builder->run.value && !has_ended && !follows_last(builder, moment);

	builder->has_switched |= shows_fiber_switch(&moment->sample, fiber);
	builder->run.may_be_part |= may_go_on;
	if (has_ended || may_go_on)
		end_run(builder);
	if (blocks || !fiber || !builder->has_switched)
		return;
	if (!builder->run.value)
		builder->run = (struct span){ .start = moment->start,
					      .first = moment->index,
					      .value = fiber,
					      .may_be_part = may_go_on };
	extend(&builder->run, moment);
	builder->run_has_run |= !is_wait(moment);
}

static void add_moment(struct builder *builder, const struct moment *moment)
{
	if (builder->has_states)
		add_state(builder, moment);
	if (moment->facts.is_gc)
		add_gc(builder, moment);
	add_fiber(builder, moment);
	builder->last = *moment;
}

static struct moment make_moment(const struct span_finder *finder,
				 const struct timed_sample *sample, u64 index)
{
	const struct metadata *metadata = &finder->profile->metadata;
	struct moment moment = { .sample = *sample,
				 .facts = finder->sites[sample->site],
				 .index = index,
				 .start = sample->time,
				 .end = sample->time + sample->span };
	/* Where rates were merged, a slower run's samples weigh more. */
	u64 periods = weight_unit(metadata) == UNIT_SAMPLES ? sample->values[WEIGHT] : 1;

	moment.period =
		saturating_multiply(periods, metadata->period) / NSEC_PER_USEC ?: DEFAULT_PERIOD;
	if (!is_wait(&moment)) {
		moment.start = minus(sample->time, moment.period / 2);
		moment.end = sample->time + (moment.period + 1) / 2;
	}
	return moment;
}

/* Moves the guessed bounds of neighbours together if they are near, and apart if they overlap. */
static void settle_border(struct moment *before, struct moment *after)
{
	u64 from = before->sample.time + before->sample.span, to = max(after->sample.time, from);
	bool is_near = to - from <= before->period + after->period / 2;

	if (is_near && !is_wait(before))
		before->end = max(before->start, is_wait(after) ? to : from + (to - from) / 2);
	if ((is_near && !is_wait(after)) || after->start < before->end)
		after->start = before->end;
	after->end = max(after->end, after->start);
}

static bool is_whole(const struct metadata *metadata, const struct track *track)
{
	struct timeline_reader first = {};

	return metadata->mode == MODE_WALL && timeline_next(&track->samples, &first) &&
	       track->weight >=
		       minus(track->end - first.sample.time, metadata->period / NSEC_PER_USEC) /
			       10 * 9;
}

void spans_init(struct spans *spans, const struct span_finder *finder, const struct track *track)
{
	const struct metadata *metadata = &finder->profile->metadata;
	struct builder builder = { .spans = spans,
				   .has_states = metadata->mode != MODE_CPU,
				   .is_whole = is_whole(metadata, track) };
	struct moment pending = {};
	u64 count = 0;

	*spans = (struct spans){};
	if (!finder->may_find || !track->samples.count)
		return;
	timeline_for_each(sample, &track->samples) {
		struct moment next = make_moment(finder, sample, count);

		if (count++) {
			settle_border(&pending, &next);
			add_moment(&builder, &pending);
		}
		pending = next;
	}
	add_moment(&builder, &pending);
	flush_stretch(&builder.stretch, &spans->lanes[LANE_STATES]);
	end_run(&builder);
}

void spans_deinit(struct spans *spans)
{
	for (enum lane lane = 0; lane < NR_LANES; lane++)
		vec_deinit(&spans->lanes[lane]);
}
