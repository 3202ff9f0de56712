// SPDX-License-Identifier: BSD-2-Clause
#include "record/recorder.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "frame.h"
#include "source/requirements.h"

/* Every mapped file is held open. */
static int raise_open_file_limit(struct error *error)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return 0;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_max >= own_open_files())
		return 0;
	return error_set(
		error, EMFILE,
		"%llu files may be open, and a run needs %llu and one for each file with code%s",
		(u64)limit.rlim_max, own_open_files(), errno_remedy(EMFILE));
}

static void describe_run(struct metadata *metadata, const struct record_options *options)
{
	enum value_unit unit = options->event->class->is_timer ? UNIT_SAMPLES : UNIT_EVENTS;
	struct utsname machine = {};

	uname(&machine);
	*metadata = (struct metadata){
		.mode = options->mode,
		.period = options->period,
		.event_period = options->event_period,
		.start = clock_ns(CLOCK_REALTIME) / NSEC_PER_USEC,
		.arch = ARCH_NAME,
		.version = VERSION,
	};
	snprintf(metadata->event, sizeof(metadata->event), "%s", options->event->name);
	snprintf(metadata->host, sizeof(metadata->host), "%s", machine.nodename);
	snprintf(metadata->kernel, sizeof(metadata->kernel), "%s", machine.release);
	if (options->mode != MODE_CPU)
		unit = UNIT_MICROSECONDS;
	metadata_set_values(metadata, unit, unit != UNIT_SAMPLES);
}

static int open_source(struct recorder *recorder, const struct source_ops *ops, struct error *error)
{
	struct source *source = recorder->source = xcalloc(1, ops->size);

	source->ops = ops;
	source->options = recorder->options;
	source->sideband.files = &recorder->replay.processes.files;
	source->sideband.memory = &recorder->memory;
	rss_poller_init(&recorder->memory, recorder->options, source);
	replay_init(&recorder->replay, source, recorder->replay.profile);
	return ops->open(source, recorder->target.cgroup.id, error);
}

/*
 * Side-band events start before the processes are read from /proc, and both before sampling does,
 * so that no mapping is missed.
 */
int recorder_init(struct recorder *recorder, const struct record_options *options,
		  struct profile *profile, struct error *error)
{
	struct source *source;
	int err;

	*recorder = (struct recorder){ .options = options, .replay.profile = profile };
	err = raise_open_file_limit(error) ?: check_requirements(options, error);
	if (!err)
		err = target_init(&recorder->target, options, error) ?:
			      open_source(recorder, &bpf_source, error);
	if (err)
		return err;

	source = recorder->source;
	target_enrol(&recorder->target, source, &recorder->replay.processes);
	u64map_for_each(slot, &recorder->replay.processes.by_pid)
		source_notify(source, note_runtimes, slot->pointer, 0);
	err = source->ops->prepare(source, error);
	if (err)
		return err;

	describe_run(&profile->metadata, options);
	profile->keeps_samples = options->timeline;
	recorder->replay.start_time = recorder->start_time = now_ns();
	recorder->replay.stop_time =
		options->duration ? recorder->start_time + options->duration : ~0ULL;
	return source->ops->start(source, recorder->start_time, recorder->replay.stop_time, error) ?:
		       rss_poller_start(&recorder->memory, error);
}

static void stop_source(struct recorder *recorder)
{
	struct replay *replay = &recorder->replay;

	replay->stop_time = min(replay->stop_time, now_ns());
	while (!recorder->source->ops->stop(recorder->source, replay->stop_time))
		replay_batch(replay);
}

/* The source's thread and the poller's use each other, so both stop before either is freed. */
void recorder_deinit(struct recorder *recorder)
{
	struct source *source = recorder->source;

	if (source) {
		stop_source(recorder);
		replay_catch_up(&recorder->replay);
		rss_poller_deinit(&recorder->memory);
		source->ops->close(source);
		replay_deinit(&recorder->replay);
		free(source);
	}
	target_deinit(&recorder->target);
}

int recorder_fd(const struct recorder *recorder)
{
	return recorder->source->fd;
}

void recorder_work(struct recorder *recorder)
{
	replay_batch(&recorder->replay);
	replay_prune(&recorder->replay);
}

u64 recorder_deadline(const struct recorder *recorder)
{
	return recorder->replay.stop_time;
}

bool recorder_target_has_ended(struct recorder *recorder)
{
	return target_has_ended(&recorder->target, recorder->source);
}

void recorder_stop(struct recorder *recorder)
{
	stop_source(recorder);
	recorder->replay.stopped = true;
	replay_batch(&recorder->replay);
	replay_catch_up(&recorder->replay);
	replay_finish(&recorder->replay);
	recorder_update_statistics(recorder);
}

static u64 microseconds(struct timeval time)
{
	return time.tv_sec * 1000000ULL + time.tv_usec;
}

static void add_costs(const struct source_statistics *source, u64 *statistics)
{
	struct rusage usage = {};

	getrusage(RUSAGE_SELF, &usage);
	statistics[STAT_CPU_TIME] = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
	statistics[STAT_BPF_TIME] = source->kernel_time / NSEC_PER_USEC;
	statistics[STAT_PEAK_RESIDENT] = usage.ru_maxrss * KiB;
	statistics[STAT_PEAK_MAPS] = source->kernel_memory;
}

static struct record_stats stats_until(const struct recorder *recorder, u64 time)
{
	struct record_stats stats = { .nr_samples = recorder->replay.nr_samples +
						    recorder->replay.nr_held_samples,
				      .nr_unread_waits = recorder->replay.accounting.nr_unread };
	struct source_statistics source = recorder->source->ops->statistics(recorder->source);
	const struct sideband *sideband = &recorder->source->sideband;
	u64 *statistics = stats.statistics, other_losses;

	memcpy(statistics, recorder->replay.statistics, sizeof(stats.statistics));
	statistics[STAT_COMPLETE] += recorder->replay.nr_held_complete;
	time = max(min(recorder->replay.stop_time, time), recorder->start_time);
	statistics[STAT_DURATION] = (time - recorder->start_time) / NSEC_PER_USEC;
	stats.nr_skipped = source.skipped;
	other_losses = stats.nr_skipped + source.notes_lost;
	statistics[STAT_LOST] = source.lost + other_losses;
	/* During the run, some samples that the source has counted are still in its buffer. */
	statistics[STAT_TAKEN] = recorder->replay.stopped ?
					 source.taken + other_losses + recorder->replay.nr_swept :
					 stats.nr_samples + statistics[STAT_LOST];
	statistics[STAT_SIDEBAND_OVERFLOWS] = read_once(sideband->overflows);
	statistics[STAT_THROTTLES] = read_once(sideband->throttles);
	add_costs(&source, statistics);
	return stats;
}

struct record_stats recorder_stats(const struct recorder *recorder)
{
	return stats_until(recorder, now_ns());
}

static void update_statistics(struct recorder *recorder, enum settling settling)
{
	struct replay *replay = &recorder->replay;
	u64 time = min(replay->stopped ? ~0ULL : replay->batch.horizon, recorder->replay.stop_time);
	struct record_stats stats = stats_until(recorder, time);

	rss_poller_collect(&recorder->memory, replay->profile, replay->start_time,
			   recorder->start_time + stats.statistics[STAT_DURATION] * NSEC_PER_USEC);
	replay->accounting.has_lost = stats.statistics[STAT_LOST] > stats.nr_skipped;
	accounting_settle(&replay->accounting, time, replay->stopped ? SETTLE_RUN : settling);
	for (enum statistic i = 0; i < NR_STATS; i++)
		replay->profile->metadata.statistics[i] =
			stats.statistics[i] -
			(statistic_is_peak(i) ? 0 : recorder->earlier_statistics[i]);
}

void recorder_update_statistics(struct recorder *recorder)
{
	replay_catch_up(&recorder->replay);
	update_statistics(recorder, SETTLE_ROUND);
}

void recorder_end_period(struct recorder *recorder)
{
	replay_catch_up(&recorder->replay);
	replay_settle_names(&recorder->replay);
	update_statistics(recorder, SETTLE_PERIOD);
}

void recorder_start_period(struct recorder *recorder)
{
	struct metadata *metadata = &recorder->replay.profile->metadata;

	metadata->start += metadata->statistics[STAT_DURATION];
	recorder->replay.start_time += metadata->statistics[STAT_DURATION] * NSEC_PER_USEC;
	for (enum statistic i = 0; i < NR_STATS; i++)
		recorder->earlier_statistics[i] += metadata->statistics[i];
	memset(metadata->statistics, 0, sizeof(metadata->statistics));
	replay_restart(&recorder->replay);
	rss_poller_carry_over(&recorder->memory, recorder->replay.profile);
}
