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
	u64 nr_batches;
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

static inline struct track *track_of(struct splitter *splitter, u32 thread)
{
	if (!splitter->thread_tracks[thread])
		splitter->thread_tracks[thread] = add_track(splitter, thread) + 1;
	return &splitter->tracks->items[splitter->thread_tracks[thread] - 1];
}

/* Each sample lasts for @length. */
static void add_batch(struct splitter *splitter, const struct sample_batch *batch, u64 length)
{
	u64 weight = batch->shared.values[WEIGHT], number = ++splitter->nr_batches;
	u32 threads[BATCH_SIZE], count = batch->count;

	for (u32 i = 0; i < count; i++)
		threads[i] = profile_site(splitter->profile, batch->sites[i])->thread;
	for (u32 i = 0; i < count; i++) {
		struct track *track = track_of(splitter, threads[i]);
		u64 time = batch->times[i];

		track->needs_sorting |= time < track->samples.last.time;
		track->weight += weight;
		track->end = max(track->end, time + length);
		if (batch->shared.span)
			track->waited += batch->shared.span;
		if (track->last_batch == number) {
			timeline_add_alike(&track->samples, batch->sites[i], time);
		} else {
			struct timed_sample sample = batch_sample(batch, i);

			timeline_add(&track->samples, &sample);
			track->last_batch = number;
		}
	}
}

static void split_timeline(struct splitter *splitter)
{
	u64 period = splitter->profile->metadata.period / NSEC_PER_USEC;
	struct sample_batch batch;

	timeline_for_each_batch(&batch, &splitter->profile->timeline)
		if (batch.shared.values[WEIGHT])
			add_batch(splitter, &batch, batch.shared.span ?: period);
}

static void split_sites(struct splitter *splitter)
{
	const struct profile *profile = splitter->profile;
	u64 nsec = metadata_weight_nsec(&profile->metadata) ?: NSEC_PER_MSEC;
	struct sample_batch batch;

	for (u32 site = 0; site < profile->sites.count; site++) {
		struct timed_sample sample = profile_site_sample(profile, site);

		if (!sample.values[WEIGHT])
			continue;
		sample.time = track_of(splitter, profile_site(profile, site)->thread)->end;
		batch_of_one(&batch, sample);
		add_batch(splitter, &batch,
			  saturating_multiply(sample.values[WEIGHT], nsec) / NSEC_PER_USEC);
	}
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
	if (profile_is_timed(profile))
		split_timeline(&splitter);
	else
		split_sites(&splitter);
	if (!tracks->count)
		vec_push(tracks, (struct track){ .process_name = xstrdup(NAME_WITHOUT_IDS),
						 .name = xstrdup(NAME_WITHOUT_IDS) });
	/* A wait is added when it ends, and merged recordings may overlap. */
	vec_for_each(track, tracks)
		if (track->needs_sorting)
			timeline_sort(&track->samples);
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
