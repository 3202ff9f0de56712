// SPDX-License-Identifier: BSD-2-Clause
#include "cli/summary.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/console.h"
#include "report/text/top.h"

char *describe_target(const struct target *target, const struct command *command)
{
	bool threads = target->options->tids.count;

	if (command->path)
		return xasprintf("%s (pid %d)", command->path, command->pid);
	if (target->cgroup.id)
		return xasprintf("cgroup %s", target->cgroup.path);
	if (target->options->all)
		return xstrdup("everything");
	if (target->tasks.count == 1)
		return xasprintf("%s %u", threads ? "thread" : "process", target->tasks.items->id);
	return xasprintf("%zu %s", target->tasks.count, threads ? "threads" : "processes");
}

char *describe_rate(const struct record_options *options)
{
	const char *event = options->event->class->is_timer ? "" : options->event->name;
	double rate;

	if (options->mode == MODE_OFFCPU)
		return xstrdup("off the CPU");
	if (options->event_period)
		return xasprintf("every %llu %s", options->event_period, event);
	if (!options->period)
		return xasprintf("on %s", event);
	rate = (double)NSEC_PER_SEC / (double)options->period;
	return xasprintf(rate < 1000 ? "at %.4g Hz%s%s" : "at %.0f Hz%s%s", rate,
			 *event ? " on " : "",
			 options->mode == MODE_WALL ? ", and off the CPU" : event);
}

void say_opening(const struct target *target, const struct command *command)
{
	char *what __free = describe_target(target, command);
	char *how __free = describe_rate(target->options);

	log_note("sampling %s %s", what, how);
}

/* The share is rounded down, so that 100.0% means all. */
static char *describe(const struct record_stats *stats)
{
	const u64 *statistics = stats->statistics;
	u64 permille =
		stats->nr_samples ? 1000 * statistics[STAT_COMPLETE] / stats->nr_samples : 1000;

	return xasprintf("%llu sample%s in %.2f s, %llu.%llu%% complete, %llu lost",
			 stats->nr_samples, plural(stats->nr_samples),
			 (double)statistics[STAT_DURATION] / 1e6, permille / 10, permille % 10,
			 statistics[STAT_LOST]);
}

void say_progress(const struct record_stats *stats)
{
	char *text __free = describe(stats);

	console_show_progress(text);
}

void say_hottest(const struct profile *profile, const struct view *view, bool is_last_period)
{
	char *text __free = NULL;
	size_t length;
	FILE *out = profile_total_weight(profile) ? open_memstream(&text, &length) : NULL;

	if (!out)
		return;
	print_hottest(out, profile, view);
	fclose(out);
	if (is_last_period)
		log_note("the hottest functions of the last period, of %.2f s:",
			 (double)profile->metadata.statistics[STAT_DURATION] / 1e6);
	else
		log_note("the hottest functions:");
	console_show_lines(text);
}

static void say_details(const struct record_stats *stats)
{
	const u64 *statistics = stats->statistics;

	log_debug("samples: %llu taken, %llu written, %llu lost, %llu by the cold path",
		  statistics[STAT_TAKEN], stats->nr_samples, statistics[STAT_LOST],
		  statistics[STAT_COLD]);
	if (stats->nr_skipped)
		log_debug(
			"samples: %llu skipped by the kernel, in a call on a BPF map or another BPF program",
			stats->nr_skipped);
	for (enum statistic end = FIRST_END_STAT; end <= LAST_END_STAT; end++)
		if (statistics[end])
			log_debug("stacks: %llu %s", statistics[end], statistic_reason(end));
	if (statistics[STAT_WITH_EVAL])
		log_debug("interpreters: %llu samples hold an eval frame, %llu lack their frames",
			  statistics[STAT_WITH_EVAL], statistics[STAT_UNREAD]);
	if (statistics[STAT_MISSING])
		log_debug("stacks: %llu lack a caller, and show [missing] in its place",
			  statistics[STAT_MISSING]);
	if (statistics[STAT_DEEP_KERNEL])
		log_debug("stacks: %llu were deeper than the kernel walks its own",
			  statistics[STAT_DEEP_KERNEL]);
}

static void say_losses(const struct record_stats *stats)
{
	const u64 *statistics = stats->statistics;
	u64 dropped = statistics[STAT_LOST] - stats->nr_skipped;

	if (dropped)
		log_warning(
			"%llu sample%s did not fit in the buffer; raise --buffer-size or lower the rate",
			dropped, plural(dropped));
	/* A few samples always land in our own BPF map calls, or in another tool's BPF program. */
	if (stats->nr_skipped > 2 + stats->nr_samples / 100)
		log_warning(
			"the kernel skipped %llu samples that fell in calls on BPF maps or in other BPF programs; that time is missing",
			stats->nr_skipped);
	if (stats->nr_unread_waits)
		log_warning(
			"the stacks of %llu long wait%s could not be read, and show as [truncated]",
			stats->nr_unread_waits, plural(stats->nr_unread_waits));
	/* A few samples always catch an interpreter in the middle of a call. */
	if (statistics[STAT_UNREAD] > 2 + statistics[STAT_WITH_EVAL] / 100)
		log_warning(
			"the interpreted frames of %llu samples could not be read, and show as [eval]",
			statistics[STAT_UNREAD]);
	if (statistics[STAT_SIDEBAND_OVERFLOWS])
		log_warning(
			"the buffer for records of mappings and processes filled up %llu time%s, and some were lost; stacks may be truncated",
			statistics[STAT_SIDEBAND_OVERFLOWS],
			plural(statistics[STAT_SIDEBAND_OVERFLOWS]));
	if (statistics[STAT_THROTTLES])
		log_warning(
			"the kernel paused sampling %llu time%s, as it went over kernel.perf_event_max_sample_rate; lower the rate",
			statistics[STAT_THROTTLES], plural(statistics[STAT_THROTTLES]));
}

void say_closing(const struct record_stats *stats, const char *failures)
{
	char *text __free = describe(stats);

	say_details(stats);
	say_losses(stats);
	if (failures && *failures)
		console_say("%s%s", text, failures);
	else
		log_note("%s", text);
}
