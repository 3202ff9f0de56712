// SPDX-License-Identifier: BSD-2-Clause
#include "record/recorder.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "frame.h"
#include "source/requirements.h"

#define MAX_SAMPLE_RATE 20000 /* a second, from all CPUs, before fewer waits are picked */
#define MAX_RATE_DIVISOR 256
#define RATE_DIVISOR_INTERVAL (90 * NSEC_PER_MSEC)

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

static void set_stop_time(struct recorder *recorder, u64 time)
{
	recorder->stop_time = time;
	__atomic_store_n(&recorder->program.globals->stop_time, time, __ATOMIC_RELAXED);
}

static void describe_run(struct metadata *metadata, const struct record_options *options)
{
	struct utsname machine = {};

	uname(&machine);
	*metadata = (struct metadata){
		.mode = options->mode,
		.unit = options->mode != MODE_CPU    ? UNIT_MICROSECONDS :
			options->event == &cpu_clock ? UNIT_SAMPLES :
						       UNIT_EVENTS,
		.period = options->period,
		.event_period = options->event_period,
		.start = clock_ns(CLOCK_REALTIME) / NSEC_PER_USEC,
		.has_counts = options->mode != MODE_CPU || options->event != &cpu_clock,
		.arch = ARCH_NAME,
		.version = VERSION,
	};
	snprintf(metadata->event, sizeof(metadata->event), "%s", options->event->name);
	snprintf(metadata->host, sizeof(metadata->host), "%s", machine.nodename);
	snprintf(metadata->kernel, sizeof(metadata->kernel), "%s", machine.release);
}

static int start_clocks(struct recorder *recorder, struct error *error)
{
	__atomic_store_n(&recorder->program.globals->start_time, recorder->start_time,
			 __ATOMIC_SEQ_CST);
	recorder->sweeper = sweeper_new(&recorder->program, &recorder->ring_reader, error);
	return recorder->sweeper ? 0 : -EAGAIN;
}

static void stop_clocks(struct recorder *recorder)
{
	if (!recorder->sweeper)
		return;
	sweeper_finish(recorder->sweeper);
	while (!sweeper_has_ended(recorder->sweeper))
		replay_batch(&recorder->replay, &recorder->ring_reader);
	sweeper_free(recorder->sweeper);
	recorder->sweeper = NULL;
}

/* Each CPU has a budget for picking waits, but one thread has to keep up with them all. */
static void adjust_rate_divisor(struct recorder *recorder)
{
	struct globals *globals = recorder->program.globals;
	u64 now = now_ns(), taken = read_once(globals->samples_taken), rate;

	if (now < recorder->divisor_time + RATE_DIVISOR_INTERVAL)
		return;
	rate = (taken - recorder->divisor_taken) * NSEC_PER_SEC / (now - recorder->divisor_time);
	if (rate > MAX_SAMPLE_RATE && globals->rate_divisor < MAX_RATE_DIVISOR)
		globals->rate_divisor *= 2;
	else if (rate < MAX_SAMPLE_RATE / 3 && globals->rate_divisor > 1)
		globals->rate_divisor /= 2;
	recorder->divisor_time = now;
	recorder->divisor_taken = taken;
}

/* Events flow before processes are read, and both before sampling, so that nothing falls between.
 */
int recorder_init(struct recorder *recorder, const struct record_options *options,
		  struct profile *profile, struct error *error)
{
	struct process_table *processes = &recorder->replay.processes;
	struct sideband sideband = {
		.program = &recorder->program,
		.files = &processes->files,
		.runtimes = &recorder->replay.runtimes,
		.memory = &recorder->memory,
		.follow_children = options->follow_children,
	};
	int err;

	*recorder = (struct recorder){ .options = options };
	err = raise_open_file_limit(error) ?: check_requirements(options, error);
	if (!err)
		err = target_init(&recorder->target, options, error);
	if (!err)
		err = program_init(&recorder->program, options, recorder->target.cgroup.id, error);
	if (err)
		return err;

	replay_init(&recorder->replay, options, &recorder->program, profile);
	rss_poller_init(&recorder->memory, options, &recorder->program);
	err = ring_reader_init(&recorder->ring_reader, options, sideband, error);
	if (!err)
		err = target_enrol(&recorder->target, &recorder->program, processes, error);
	if (err)
		return err;

	u64map_for_each(slot, &processes->by_pid)
		runtime_map_add_all(sideband.runtimes, slot->pointer);

	describe_run(&profile->metadata, options);
	profile->keeps_samples = options->timeline;
	recorder->replay.start_time = recorder->start_time = now_ns();
	set_stop_time(recorder,
		      options->duration ? recorder->start_time + options->duration : ~0ULL);
	ring_reader_start_sampling(&recorder->ring_reader);
	err = options->mode == MODE_CPU ? 0 : start_clocks(recorder, error);
	return err ?: rss_poller_start(&recorder->memory, error);
}

void recorder_deinit(struct recorder *recorder)
{
	stop_clocks(recorder);
	ring_reader_deinit(&recorder->ring_reader);
	rss_poller_deinit(&recorder->memory);
	replay_deinit(&recorder->replay);
	program_deinit(&recorder->program);
	target_deinit(&recorder->target);
}

int recorder_fd(const struct recorder *recorder)
{
	return recorder->ring_reader.ready_fd;
}

void recorder_work(struct recorder *recorder)
{
	replay_batch(&recorder->replay, &recorder->ring_reader);
	replay_prune(&recorder->replay);
	if (recorder->sweeper)
		adjust_rate_divisor(recorder);
}

u64 recorder_deadline(const struct recorder *recorder)
{
	return recorder->stop_time;
}

bool recorder_target_has_ended(struct recorder *recorder)
{
	return target_has_ended(&recorder->target, &recorder->program);
}

void recorder_stop(struct recorder *recorder)
{
	set_stop_time(recorder, min(recorder->stop_time, now_ns()));
	stop_clocks(recorder);
	ring_reader_stop(&recorder->ring_reader);
	recorder->replay.stopped = true;
	replay_batch(&recorder->replay, &recorder->ring_reader);
	replay_finish(&recorder->replay);
	recorder_update_statistics(recorder);
}

static u64 microseconds(struct timeval time)
{
	return time.tv_sec * 1000000ULL + time.tv_usec;
}

static void add_costs(const struct recorder *recorder, u64 *statistics)
{
	struct rusage usage = {};

	getrusage(RUSAGE_SELF, &usage);
	statistics[STAT_CPU_TIME] = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
	statistics[STAT_BPF_TIME] = read_once(recorder->program.globals->run_time) / NSEC_PER_USEC;
	statistics[STAT_PEAK_RESIDENT] = usage.ru_maxrss * KiB;
	statistics[STAT_PEAK_MAPS] =
		recorder->program.map_memory +
		(u64)recorder->replay.unwind_maps.table_heap.nr_shards * HEAP_SHARD_SIZE;
}

static struct record_stats stats_until(const struct recorder *recorder, u64 time)
{
	struct record_stats stats = { .nr_samples = recorder->replay.nr_samples,
				      .nr_unread_waits = recorder->replay.accounting.nr_unread };
	const struct globals *globals = recorder->program.globals;
	const struct sideband *sideband = &recorder->ring_reader.sideband;
	u64 *statistics = stats.statistics, other_losses;

	memcpy(statistics, recorder->replay.statistics, sizeof(stats.statistics));
	time = max(min(recorder->stop_time, time), recorder->start_time);
	statistics[STAT_DURATION] = (time - recorder->start_time) / NSEC_PER_USEC;
	stats.nr_skipped = read_once(globals->samples_skipped);
	other_losses = stats.nr_skipped + read_once(globals->notes_lost);
	statistics[STAT_LOST] = read_once(globals->samples_lost) + other_losses;
	/* While the run goes on, some that BPF has counted are still on their way. */
	statistics[STAT_TAKEN] = recorder->replay.stopped ?
					 read_once(globals->samples_taken) + other_losses +
						 recorder->replay.nr_swept :
					 stats.nr_samples + statistics[STAT_LOST];
	statistics[STAT_SIDEBAND_OVERFLOWS] = read_once(sideband->overflows);
	statistics[STAT_THROTTLES] = read_once(sideband->throttles);
	add_costs(recorder, statistics);
	return stats;
}

struct record_stats recorder_stats(const struct recorder *recorder)
{
	return stats_until(recorder, now_ns());
}

static void update_statistics(struct recorder *recorder, enum settling settling)
{
	struct replay *replay = &recorder->replay;
	u64 time = min(replay->stopped ? ~0ULL : replay->batch.horizon, recorder->stop_time);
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
	update_statistics(recorder, SETTLE_ROUND);
}

void recorder_end_period(struct recorder *recorder)
{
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
	memory_carry_over(&recorder->memory, recorder->replay.profile);
}
