// SPDX-License-Identifier: BSD-2-Clause
#include "report/filter.h"

#include <regex.h>

#include "base/log.h"
#include "base/text.h"
#include "base/u64map.h"
#include "profile/folded_owner.h"
#include "profile/merge.h"
#include "profile/state.h"
#include "report/idle.h"
#include "report/unnamed.h"

#define KERNEL_NAME_LENGTH 15

/* The results of matching a frame, a thread or a stack. */
enum finding {
	LOOKED_AT = 1,
	FOCUSED = 2,
	REFUSED = 4,
	ALLOWED = 8, /* a thread whose IDs and names pass */
	IS_ROOT = 16,
};

struct pattern {
	const char *text;
	regex_t compiled;
	enum finding finding;
};

struct matcher {
	const struct filter *filter;
	const struct view *view;
	const struct profile *profile;
	struct pattern *patterns;
	size_t nr_patterns;
	u8 *by_frame; /* bits of enum finding */
	u8 *by_thread;
	frame_list frames; /* those of the current site that the view shows */
	frame_list kept;   /* those from its leaf up to its new root, hidden or not */
};

static bool filter_is_set(const struct filter *filter)
{
	return filter->pids.count || filter->tids.count || filter->names.count ||
	       filter->focus.count || filter->ignore.count || filter->roots.count ||
	       filter->states || filter->has_time;
}

int filter_check(const struct filter *filter, const struct profile *profile, const char *name,
		 struct error *error)
{
	if (filter->has_time && profile->nr_samples && !profile_is_timed(profile))
		return error_set(
			error, EINVAL,
			"--time does not work on %s: folded text has no times; record with -o FILE.bpfprof",
			name);
	for (u32 site = 0; site < profile->sites.count; site++) {
		const struct thread *thread =
			profile_thread(profile, profile_site(profile, site)->thread);

		/* perf gives the idle task an ID of 0. */
		if (profile->metadata.start || thread->spelling == SPELLING_PERF)
			continue;
		if (filter->pids.count && !folded_likely_pid(profile, thread) &&
		    !folded_has_pid_0(profile, thread))
			return error_set(
				error, EINVAL,
				"--pid does not work on %s: folded text has no PIDs unless it was written with --group-by pid; use --name",
				name);
		if (filter->tids.count && !thread_has_tid(thread) &&
		    thread->spelling != SPELLING_PERF_NO_PID)
			return error_set(
				error, EINVAL,
				"--tid does not work on %s: folded text has no threads unless it was written with --threads",
				name);
	}
	return 0;
}

static int add_patterns(struct matcher *matcher, const text_list *texts, enum finding finding,
			struct error *error)
{
	vec_for_each(text, texts) {
		struct pattern *pattern = &matcher->patterns[matcher->nr_patterns];

		if (regcomp(&pattern->compiled, *text, REG_EXTENDED | REG_NOSUB))
			return error_set(error, EINVAL, "'%s' is not a regular expression", *text);
		pattern->text = *text;
		pattern->finding = finding;
		matcher->nr_patterns++;
	}
	return 0;
}

static u8 match_text(const struct matcher *matcher, const char *text)
{
	u8 found = LOOKED_AT;

	for (size_t i = 0; i < matcher->nr_patterns; i++) {
		if (!regexec(&matcher->patterns[i].compiled, text, 0, NULL, 0))
			found |= matcher->patterns[i].finding;
		if (*text == '[' && !strcmp(text, matcher->patterns[i].text))
			log_warning_once(
				"the pattern '%s' matches any one of those characters; for the frame, write '\\%s'",
				text, text);
	}
	return found;
}

static u8 match_frame(const struct matcher *matcher, u32 frame)
{
	const struct profile *profile = matcher->profile;
	char *label __free = view_frame_label(matcher->view, profile, frame);
	char *library __free = library_label(profile, profile_frame(profile, frame));

	return match_text(matcher, label) | (library ? match_text(matcher, library) : 0) |
	       match_text(matcher, profile_string(profile, profile_frame(profile, frame)->name));
}

static bool allows_id(const u32 *ids, size_t count, u32 id)
{
	for (size_t i = 0; i < count; i++)
		if (ids[i] == id)
			return true;
	return !count;
}

static bool allows_process(const struct filter *filter, const struct profile *profile,
			   const struct thread *thread)
{
	return allows_id(filter->pids.items, filter->pids.count,
			 folded_likely_pid(profile, thread)) ||
	       (folded_tid_may_be_pid(thread) &&
		allows_id(filter->pids.items, filter->pids.count, thread->tid));
}

/* The kernel keeps only the start of a long name. */
static bool allows_name(const text_list *names, const char *name)
{
	bool may_be_cut = strlen(name) == KERNEL_NAME_LENGTH;

	vec_for_each(wanted, names)
		if (*name && (may_be_cut ? has_prefix(*wanted, name) : !strcmp(*wanted, name)))
			return true;
	return !names->count;
}

/* A runtime's name for a thread is whole, and the kernel's name for it matches too. */
static bool allows_thread_name(const text_list *names, const struct profile *profile,
			       const struct thread *thread)
{
	vec_for_each(wanted, names)
		if (thread->kernel_name && !strcmp(*wanted, profile_string(profile, thread->name)))
			return true;
	return allows_name(names, profile_string(profile, thread->kernel_name ?: thread->name));
}

static u8 match_thread(const struct matcher *matcher, u32 id)
{
	const struct filter *filter = matcher->filter;
	const struct profile *profile = matcher->profile;
	const struct thread *thread = profile_thread(profile, id);
	char *process_label __free = view_process_label(matcher->view, profile, id);
	char *thread_label __free = view_thread_label(profile, id);

	if (!allows_process(filter, profile, thread) ||
	    !allows_id(filter->tids.items, filter->tids.count, thread->tid))
		return REFUSED;
	if (!allows_name(&filter->names, profile_string(profile, thread->process_name)) &&
	    !allows_thread_name(&filter->names, profile, thread) &&
	    !allows_name(&filter->names, process_label))
		return REFUSED;
	return ALLOWED | match_text(matcher, process_label) |
	       (matcher->view->threads ? match_text(matcher, thread_label) : 0);
}

static bool keeps_site(struct matcher *matcher, const struct site *site)
{
	u32 states = matcher->filter->states;
	u8 found = matcher->by_thread[site->thread];

	if (states && !(states & 1U << profile_stack_state(matcher->profile, site->stack)))
		return false;
	if (matcher->nr_patterns && !(found & REFUSED)) {
		view_stack(matcher->view, matcher->profile, site->stack, &matcher->frames);
		vec_for_each(frame, &matcher->frames) {
			if (!matcher->by_frame[*frame])
				matcher->by_frame[*frame] = match_frame(matcher, *frame);
			found |= matcher->by_frame[*frame];
		}
	}
	return !(found & REFUSED) && (found & FOCUSED || !matcher->filter->focus.count);
}

/* Drops from @stack the callers of the frame at @index among those that the view shows. */
static u32 cut_stack(struct matcher *matcher, struct profile *profile, u32 stack, size_t index)
{
	frame_list *kept = &matcher->kept;

	kept->count = 0;
	for (size_t shown = matcher->frames.count; shown > index;) {
		const struct stack *call = profile_stack(profile, stack);

		vec_push(kept, call->frame);
		shown -= call->frame == matcher->frames.items[shown - 1];
		stack = call->callers;
	}
	for (stack = EMPTY_STACK; kept->count;)
		stack = profile_add_call(profile, stack, kept->items[--kept->count]);
	return stack;
}

/*
 * Changes @id, which keeps_site() has just accepted, to the site whose stack starts at the root.
 * Returns false if the stack has no root.
 */
static bool move_to_root(struct matcher *matcher, struct profile *profile, u32 *id)
{
	struct site site = *profile_site(profile, *id);

	for (size_t i = 0; i < matcher->frames.count; i++) {
		if (!(matcher->by_frame[matcher->frames.items[i]] & IS_ROOT))
			continue;
		*id = profile_add_site(profile, site.thread,
				       cut_stack(matcher, profile, site.stack, i), site.labels);
		return true;
	}
	/* What looks like the process in another tool's folded text may be a function. */
	return matcher->by_thread[site.thread] & IS_ROOT && !*metadata_kind(&profile->metadata) &&
	       !thread_has_ids(profile_thread(profile, site.thread));
}

/* A process keeps its readings if one of its threads passes, or if its own ID and name do. */
static void select_readings(const struct matcher *matcher, struct profile *profile)
{
	const struct filter *filter = matcher->filter;
	struct u64map pids = {};
	size_t kept = 0;

	for (u32 thread = 0; thread < profile->threads.count; thread++)
		if (matcher->by_thread[thread] & ALLOWED)
			u64map_insert(&pids, profile_thread(profile, thread)->pid)->value = true;
	vec_for_each(reading, &profile->readings)
		if (allows_id(filter->pids.items, filter->pids.count, reading->pid) &&
		    allows_id(filter->tids.items, filter->tids.count, reading->pid) &&
		    allows_name(&filter->names, profile_string(profile, reading->name)))
			u64map_insert(&pids, reading->pid)->value = true;
	vec_for_each(reading, &profile->readings)
		if (u64map_get(&pids, reading->pid))
			profile->readings.items[kept++] = *reading;
	profile->readings.count = kept;
	u64map_deinit(&pids);
}

static void select_matching(struct matcher *matcher, struct profile *profile)
{
	const struct filter *filter = matcher->filter;
	u32 nr_sites = profile->sites.count;
	bool *sites __free = xcalloc(nr_sites, sizeof(*sites));
	u32 *new_sites __free = filter->roots.count ? xcalloc(nr_sites, sizeof(u32)) : NULL;
	struct u64map awake = filter->has_time ? find_awake_threads(profile) : (struct u64map){};

	for (u32 thread = 0; thread < profile->threads.count; thread++)
		matcher->by_thread[thread] = match_thread(matcher, thread);
	for (u32 site = 0; site < nr_sites; site++) {
		sites[site] = keeps_site(matcher, profile_site(profile, site));
		if (!sites[site] || !new_sites)
			continue;
		new_sites[site] = site;
		sites[site] = move_to_root(matcher, profile, &new_sites[site]);
	}
	select_readings(matcher, profile);
	profile_select(profile, &(struct selection){ sites, filter->from, filter->to,
						     matcher->view->value, new_sites });
	profile->awake_threads = awake;
}

int filter_apply(const struct filter *filter, const struct view *view, struct profile *profile,
		 struct error *error)
{
	struct matcher matcher = {
		.filter = filter,
		.view = view,
		.profile = profile,
		.patterns =
			xcalloc(filter->focus.count + filter->ignore.count + filter->roots.count,
				sizeof(struct pattern)),
		.by_frame = xcalloc(profile->frames.count, sizeof(u8)),
		.by_thread = xcalloc(profile->threads.count, sizeof(u8)),
	};
	int err = add_patterns(&matcher, &filter->focus, FOCUSED, error)	  ?:
			  add_patterns(&matcher, &filter->ignore, REFUSED, error) ?:
			  add_patterns(&matcher, &filter->roots, IS_ROOT, error);

	if (!err && (filter_is_set(filter) || view->value != WEIGHT))
		select_matching(&matcher, profile);
	for (size_t i = 0; i < matcher.nr_patterns; i++)
		regfree(&matcher.patterns[i].compiled);
	free(matcher.patterns);
	free(matcher.by_frame);
	free(matcher.by_thread);
	vec_deinit(&matcher.frames);
	vec_deinit(&matcher.kept);
	return err;
}
