// SPDX-License-Identifier: BSD-2-Clause
#include "cli/info.h"

#include "base/clock.h"
#include "cli/console.h"
#include "cli/report.h"
#include "format/input.h"
#include "profile/schema.h"

#define LABEL "%-15s"
#define SHORT_LIST 10
#define MAX_COMMAND_WIDTH 60

struct size_text {
	char text[24];
};

static struct size_text size_text(u64 size)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB" };
	double number = (double)size;
	struct size_text result;
	size_t unit = 0;

	for (; number >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		number /= 1024;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit > 0, number, units[unit]);
	return result;
}

static double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static double seconds(u64 microseconds)
{
	return (double)microseconds / 1e6;
}

static void print_file(const struct info *info)
{
	const struct input *input = &info->input;
	const char *packing = input->is_gzipped ? ", gzipped" : "";

	print_line(LABEL "%s", "File", input->name);
	if (input->version)
		print_line(LABEL "recording, version %u%s, %s", "Format", input->version, packing,
			   input->is_cut ? "cut off" : "whole");
	else
		print_line(LABEL "folded text%s", "Format", packing);
}

static void print_run(const struct metadata *metadata, const char *start)
{
	if (metadata->event_period)
		print_line(LABEL "%s, a sample every %llu", "Event", metadata_kind(metadata),
			   metadata->event_period);
	else if (metadata->period)
		print_line(LABEL "%s at %.5g Hz", "Event", metadata_kind(metadata),
			   (double)NSEC_PER_SEC / (double)metadata->period);
	else
		print_line(LABEL "%s", "Event", metadata_kind(metadata));
	if (*start)
		print_line(LABEL "%s", "Start", start);
	print_line(LABEL "%.2f s", "Duration", seconds(metadata->statistics[STAT_DURATION]));
	if (*metadata->host)
		print_line(LABEL "%s", "Host", metadata->host);
	if (*metadata->kernel || *metadata->arch)
		print_line(LABEL "%s %s", "Kernel", metadata->kernel, metadata->arch);
	if (*metadata->version)
		print_line(LABEL "bpfprof %s", "Recorded by", metadata->version);
}

static void print_size(const struct info *info, const char *label, u64 size)
{
	if (info->nr_samples)
		print_line(LABEL "%s, %.2f bytes per sample", label, size_text(size).text,
			   (double)size / (double)info->nr_samples);
	else
		print_line(LABEL "%s", label, size_text(size).text);
}

static void print_samples(const struct info *info)
{
	const struct metadata *metadata = &info->profile.metadata;
	const struct memory_reading *peak = &info->inventory.resident.total.peak;
	u64 lost = metadata->statistics[STAT_LOST];
	double time = (double)info->weight * (double)metadata_weight_nsec(metadata) / NSEC_PER_SEC;

	print_line(LABEL "%llu", "Samples", info->nr_samples);
	if (time)
		print_line(LABEL "%llu %s, or %.2f s", "Weight", info->weight,
			   metadata_unit(metadata), time);
	else if (info->was_sampled)
		print_line(LABEL "%llu %s", "Weight", info->weight, metadata_unit(metadata));
	if (info->was_sampled)
		print_line(LABEL "%llu (%.1f%%)", "Lost", lost,
			   percent(lost, lost + info->nr_samples));
	if (peak->bytes)
		print_line(LABEL "%s, at %.2f s", "Peak resident", size_text(peak->bytes).text,
			   seconds(peak->time));
	print_line(LABEL "%llu", "Unique stacks", info->inventory.nr_stacks);
	print_size(info, "On disk", info->input.size);
	print_size(info, "In memory", info->memory);
}

static void print_endings(const u64 *statistics)
{
	u64 total = 0;

	for (enum statistic end = FIRST_END_STAT; end <= LAST_END_STAT; end++)
		total += statistics[end];
	if (!total)
		return;
	printf("\nWhy stacks ended (%.1f%% are complete)\n",
	       percent(statistics[STAT_COMPLETE], total));
	for (enum statistic end = FIRST_END_STAT; end <= LAST_END_STAT; end++)
		if (statistics[end])
			print_line("%12llu %5.1f%%  %s", statistics[end],
				   percent(statistics[end], total), statistic_reason(end));
}

static void print_gaps(const u64 *statistics)
{
	static const char *const gaps[NR_STATS] = {
		[STAT_DEEP_KERNEL] = "stacks were deeper than the kernel walks its own",
		[STAT_MISSING] = "stacks lack a caller, and show [missing] in its place",
		[STAT_UNREAD] = "samples lack their interpreted frames",
		[STAT_SIDEBAND_OVERFLOWS] = "times, records of mappings and processes were lost",
		[STAT_THROTTLES] = "times, the kernel paused sampling",
	};
	const char *heading = "\nGaps\n";

	for (enum statistic i = 0; i < NR_STATS; i++) {
		if (!gaps[i] || !statistics[i])
			continue;
		printf("%s%12llu %s\n", heading, statistics[i], gaps[i]);
		heading = "";
	}
}

static void print_time_cost(const char *label, const u64 *statistics, enum statistic time)
{
	print_line("  %-13s%.3f s, %.2f%% of one CPU", label, seconds(statistics[time]),
		   percent(statistics[time], statistics[STAT_DURATION]));
}

static void print_costs(const u64 *statistics)
{
	puts("\nWhat the profiler cost");
	print_time_cost("CPU time", statistics, STAT_CPU_TIME);
	print_time_cost("BPF time", statistics, STAT_BPF_TIME);
	print_line("  %-13s%s resident, and %s of BPF maps", "Peak memory",
		   size_text(statistics[STAT_PEAK_RESIDENT]).text,
		   size_text(statistics[STAT_PEAK_MAPS]).text);
}

static char *describe_process(const struct profile *profile, const struct inventory_entry *entry)
{
	const struct thread *thread = profile_thread(profile, entry->id);
	const char *command = profile_string(profile, thread->command_line);
	char *name __free =
		view_process_label(&(struct view){ .group_by = GROUP_BY_PID }, profile, entry->id);
	char threads[32] = "";
	int width = (int)strnlen(command, MAX_COMMAND_WIDTH);

	while (width && (command[width] & 0xc0) == 0x80) /* not inside a character */
		width--;
	if (entry->nr_threads > 1)
		snprintf(threads, sizeof(threads), ", %u threads", entry->nr_threads);
	return xasprintf("%s%s%s%.*s%s", name, threads, *command ? ": " : "", width, command,
			 command[width] ? "..." : "");
}

static char *describe_thread(const struct profile *profile, const struct inventory_entry *entry)
{
	return view_thread_label(profile, entry->id);
}

static char *describe_file(const struct profile *profile, const struct inventory_entry *entry)
{
	const struct module *module = profile_module(profile, entry->id);

	return xasprintf("%s%s%s", profile_string(profile, module->path),
			 module->build_id ? "  " : "", profile_string(profile, module->build_id));
}

static size_t nr_listed(size_t count)
{
	return log_enabled(LOG_DEBUG) ? count : min(count, (size_t)SHORT_LIST);
}

static void print_rest(size_t count)
{
	if (nr_listed(count) < count)
		print_line("%21sand %zu more, which -v shows", "", count - nr_listed(count));
}

static void print_list(const struct info *info, const char *title, const inventory_list *list,
		       char *(*describe)(const struct profile *, const struct inventory_entry *))
{
	size_t count = nr_listed(list->count);

	if (count)
		printf("\n%s (%zu)\n", title, list->count);
	for (size_t i = 0; i < count; i++) {
		const struct inventory_entry *entry = &list->items[i];
		char *text __free = describe(&info->profile, entry);

		print_line("%12llu %5.1f%%  %s", entry->weight,
			   percent(entry->weight, info->weight), text);
	}
	print_rest(list->count);
}

static void print_states(const struct info *info)
{
	const u64 *weights = info->inventory.states;

	if (weights[STATE_RUNNING] == info->weight)
		return;
	puts("\nStates");
	for (enum thread_state state = 0; state < NR_STATES; state++)
		if (weights[state])
			print_line("%12llu %5.1f%%  %s", weights[state],
				   percent(weights[state], info->weight), state_name(state));
}

static void print_peaks(const struct info *info)
{
	const struct resident *resident = &info->inventory.resident;
	size_t count = resident->processes.count;

	if (count < 2)
		return;
	puts("\nPeak resident sizes");
	for (size_t i = 0; i < nr_listed(count); i++) {
		const struct resident_series *series = &resident->processes.items[i];

		print_line("%12s at %.2f s  %s/%u", size_text(series->peak.bytes).text,
			   seconds(series->peak.time), profile_string(&info->profile, series->name),
			   series->pid);
	}
	print_rest(count);
}

static void print_info(const struct info *info)
{
	const struct inventory *inventory = &info->inventory;
	const struct metadata *metadata = &info->profile.metadata;

	print_file(info);
	if (info->was_sampled)
		print_run(metadata, info->start);
	print_samples(info);
	print_states(info);
	print_endings(metadata->statistics);
	print_gaps(metadata->statistics);
	if (info->was_sampled)
		print_costs(metadata->statistics);
	print_list(info, "Processes", &inventory->processes, describe_process);
	if (inventory->threads.count > inventory->processes.count)
		print_list(info, "Threads", &inventory->threads, describe_thread);
	print_peaks(info);
	print_list(info, "Files, by their own code's weight", &inventory->files, describe_file);
}

static void summarize(struct info *info)
{
	const struct profile *profile = &info->profile;
	time_t start = (time_t)(profile->metadata.start / 1000000);

	inventory_init(&info->inventory, profile);
	info->was_sampled = *metadata_kind(&profile->metadata);
	info->weight = profile_total_weight(profile);
	info->nr_samples = info->was_sampled ? profile->nr_samples : info->weight;
	info->memory = profile_memory(profile);
	if (start)
		strftime(info->start, sizeof(info->start), "%FT%TZ", gmtime(&start));
}

int run_info(struct options *options)
{
	struct info info = {};
	int status = EXIT_SUCCESS;
	struct error error;

	profile_init(&info.profile);
	if (input_read(&info.input, *options->inputs.items, NEEDS_SAMPLES, &info.profile, &error)) {
		status = console_fail(&error, EXIT_FAILURE);
	} else {
		warn_if_cut(&info.input, &info.profile);
		summarize(&info);
		(options->json ? print_info_json : print_info)(&info);
	}
	inventory_deinit(&info.inventory);
	profile_deinit(&info.profile);
	return status;
}
