// SPDX-License-Identifier: BSD-2-Clause
#include "report/tracks.h"

#include "base/clock.h"
#include "base/u64map.h"

#define NAME_WITHOUT_IDS "all"

struct splitter {
	track_list *tracks;
	const struct profile *profile;
	const struct view *view;
	u32 *thread_tracks; /* by thread: its track plus one, once it has had a sample */
	struct string_table labels;
	struct intern_table processes;
	struct intern_table keys; /* numbered as the tracks are */
};

static u32 add_track(struct splitter *splitter, u32 id)
{
	const struct thread *thread = profile_thread(splitter->profile, id);
	struct view view = { .group_by = splitter->view->group_by };
	char *label __free = thread_has_ids(thread) ?
				     view_process_label(&view, splitter->profile, id) :
				     xstrdup(NAME_WITHOUT_IDS);
	u32 process[] = { thread->pid, intern_string(&splitter->labels, label) };
	u32 key[] = { intern(&splitter->processes, process, sizeof(process)), thread->tid };
	u32 index = intern(&splitter->keys, key, sizeof(key));
	struct track *track;

	if (index == splitter->tracks->count)
		vec_push(splitter->tracks, (struct track){ .pid = thread->pid,
							   .tid = thread->tid,
							   .process = key[0],
							   .process_name = xstrdup(label) });
	/* A thread starts with its parent's name, so its last name is the meaningful one. */
	track = &splitter->tracks->items[index];
	free(track->name);
	track->name = printable(xstrdup(track_is_main(track) || !thread->name ?
						label :
						profile_string(splitter->profile, thread->name)));
	return index;
}

static void add_sample(struct splitter *splitter, struct timed_sample sample)
{
	const struct profile *profile = splitter->profile;
	u32 thread = profile_site(profile, sample.site)->thread;
	u64 nsec = metadata_weight_nsec(&profile->metadata), length;
	struct track *track;

	if (!sample.values[WEIGHT])
		return;
	if (!splitter->thread_tracks[thread])
		splitter->thread_tracks[thread] = add_track(splitter, thread) + 1;
	track = &splitter->tracks->items[splitter->thread_tracks[thread] - 1];
	if (profile_is_timed(profile)) {
		length = sample.span ?: profile->metadata.period / NSEC_PER_USEC;
	} else {
		sample.time = track->end;
		length = saturating_multiply(sample.values[WEIGHT], nsec ?: NSEC_PER_MSEC) /
			 NSEC_PER_USEC;
	}
	track->needs_sorting |= sample.time < track->samples.last.time;
	track->weight += sample.values[WEIGHT];
	track->end = max(track->end, sample.time + length);
	timeline_add(&track->samples, &sample);
}

static int compare_samples(const void *a, const void *b)
{
	const struct timed_sample *x = a, *y = b;

	return compare(x->time, y->time) ?: compare(x->site, y->site);
}

/* A wait is added when it ends, and merged recordings may overlap. */
static void sort_samples(struct timeline *samples)
{
	VEC(struct timed_sample) unpacked = {};

	vec_reserve(&unpacked, samples->count);
	timeline_for_each(sample, samples)
		vec_push(&unpacked, *sample);
	vec_sort(&unpacked, compare_samples);
	timeline_deinit(samples);
	vec_for_each(sample, &unpacked)
		timeline_add(samples, sample);
	vec_deinit(&unpacked);
}

static int compare_tracks(const void *a, const void *b)
{
	const struct track *x = a, *y = b;

	if (x->process != y->process)
		return compare(x->pid, y->pid) ?: compare(x->process, y->process);
	return compare(track_is_main(y), track_is_main(x)) ?: compare(x->tid, y->tid);
}

void tracks_init(track_list *tracks, const struct profile *profile, const struct view *view)
{
	u32 *thread_tracks __free = xcalloc(profile->threads.count, sizeof(u32));
	struct splitter splitter = {
		.tracks = tracks, .profile = profile, .view = view, .thread_tracks = thread_tracks
	};

	*tracks = (track_list){};
	if (profile_is_timed(profile)) {
		timeline_for_each(sample, &profile->timeline)
			add_sample(&splitter, *sample);
	} else {
		for (u32 site = 0; site < profile->sites.count; site++)
			add_sample(&splitter, profile_site_sample(profile, site));
	}
	if (!tracks->count)
		vec_push(tracks, (struct track){ .process_name = xstrdup(NAME_WITHOUT_IDS),
						 .name = xstrdup(NAME_WITHOUT_IDS) });
	vec_for_each(track, tracks)
		if (track->needs_sorting)
			sort_samples(&track->samples);
	vec_sort(tracks, compare_tracks);

	string_table_deinit(&splitter.labels);
	intern_table_deinit(&splitter.processes);
	intern_table_deinit(&splitter.keys);
}

void tracks_deinit(track_list *tracks)
{
	vec_for_each(track, tracks) {
		free(track->process_name);
		free(track->name);
		timeline_deinit(&track->samples);
	}
	vec_deinit(tracks);
}

void tracks_add_idle(track_list *tracks, const struct profile *profile,
		     const struct resident *resident)
{
	struct u64map pids = {};

	if (resident->processes.count && !tracks->items->samples.count)
		tracks_deinit(tracks);
	vec_for_each(track, tracks)
		u64map_insert(&pids, track->pid)->value = true;
	vec_for_each(series, &resident->processes) {
		char *name __free = printable(xstrdup(
			series->name ? profile_string(profile, series->name) : "[unnamed]"));

		if (!u64map_get(&pids, series->pid))
			vec_push(tracks, (struct track){ .pid = series->pid,
							 .tid = series->pid,
							 .process = tracks->count,
							 .process_name = xstrdup(name),
							 .name = xstrdup(name) });
	}
	u64map_deinit(&pids);
}

size_t tracks_heaviest(const track_list *tracks)
{
	size_t heaviest = 0;

	for (size_t i = 1; i < tracks->count; i++)
		if (tracks->items[i].weight > tracks->items[heaviest].weight)
			heaviest = i;
	return heaviest;
}
