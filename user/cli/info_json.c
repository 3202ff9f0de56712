// SPDX-License-Identifier: BSD-2-Clause
/* Scripts depend on these keys, which docs/reference/info.md lists. An unknown value is null. */
#include "base/clock.h"
#include "base/json.h"
#include "cli/info.h"

static void put_number_if(struct json *json, const char *key, u64 number, bool is_known)
{
	if (is_known)
		json_number(json, key, number);
	else
		json_literal(json, key, "null");
}

static void put_ratio(struct json *json, const char *key, u64 dividend, u64 divisor)
{
	char *ratio __free = divisor ? xasprintf("%.3f", (double)dividend / (double)divisor) : NULL;

	json_literal(json, key, ratio ?: "null");
}

/* Writes the statistics from @first up to, but not including, @end. */
static void put_statistics(struct json *json, const struct info *info, enum statistic first,
			   enum statistic end)
{
	for (enum statistic i = first; i < end; i++)
		put_number_if(json, statistic_name(i), info->profile.metadata.statistics[i],
			      info->was_sampled);
}

static void put_file(struct json *json, const struct info *info)
{
	json_string_or_null(json, "file", info->input.name);
	json_string_or_null(json, "format", info->input.format->name);
	json_number_or_null(json, "format_version", info->input.version);
	json_bool(json, "gzipped", info->input.is_gzipped);
	json_bool(json, "whole", !info->input.is_cut);
	json_number(json, "disk_bytes", info->input.size);
	json_number(json, "memory_bytes", info->memory);
	put_ratio(json, "disk_bytes_per_sample", info->input.size, info->nr_samples);
	put_ratio(json, "memory_bytes_per_sample", info->memory, info->nr_samples);
}

static void put_run(struct json *json, const struct info *info)
{
	const struct metadata *metadata = &info->profile.metadata;

	json_string_or_null(json, "host", metadata->host);
	json_string_or_null(json, "kernel", metadata->kernel);
	json_string_or_null(json, "arch", metadata->arch);
	json_string_or_null(json, "bpfprof_version", metadata->version);
	json_string_or_null(json, "mode", info->was_sampled ? mode_names[metadata->mode] : "");
	json_string_or_null(json, "event", metadata->event);
	put_ratio(json, "frequency_hz", NSEC_PER_SEC, metadata->period);
	json_number_or_null(json, "period_ns", metadata->period);
	json_number_or_null(json, "event_period", metadata->event_period);
	json_string_or_null(json, "start", info->start);
	json_number_or_null(json, "start_us", metadata->start);
}

static void put_process(struct json *json, const struct profile *profile, u32 id)
{
	const struct thread *thread = profile_thread(profile, id);

	json_string_or_null(json, "name", profile_string(profile, thread->process_name));
	json_number_or_null(json, "pid", thread->pid);
	json_number_or_null(json, "parent", thread->parent);
	json_string_or_null(json, "command_line", profile_string(profile, thread->command_line));
	json_string_or_null(json, "cgroup", profile_string(profile, thread->cgroup));
}

static void put_thread(struct json *json, const struct profile *profile, u32 id)
{
	const struct thread *thread = profile_thread(profile, id);

	json_string_or_null(json, "name", profile_string(profile, thread->name));
	json_number_or_null(json, "pid", thread->pid);
	json_number(json, "tid", thread->tid);
}

static void put_module(struct json *json, const struct profile *profile, u32 id)
{
	const struct module *module = profile_module(profile, id);

	json_string_or_null(json, "path", profile_string(profile, module->path));
	json_string_or_null(json, "build_id", profile_string(profile, module->build_id));
}

static void put_list(struct json *json, const char *key, const struct profile *profile,
		     const inventory_list *list,
		     void (*put_entry)(struct json *, const struct profile *, u32))
{
	json_open(json, key, '[');
	vec_for_each(entry, list) {
		json_open(json, NULL, '{');
		put_entry(json, profile, entry->id);
		json_number(json, "weight", entry->weight);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_states(struct json *json, const u64 *weights)
{
	json_open(json, "states", '{');
	for (enum thread_state state = 0; state < NR_STATES; state++)
		json_number(json, state_name(state), weights[state]);
	json_close(json, '}');
}

static void put_peak(struct json *json, const struct memory_reading *peak)
{
	json_number_or_null(json, "peak_bytes", peak->bytes);
	put_number_if(json, "peak_time_us", peak->time, peak->bytes);
}

static void put_resident(struct json *json, const struct profile *profile,
			 const struct resident *resident)
{
	json_open(json, "resident", '{');
	put_peak(json, &resident->total.peak);
	json_open(json, "processes", '[');
	vec_for_each(series, &resident->processes) {
		json_open(json, NULL, '{');
		json_string_or_null(json, "name", profile_string(profile, series->name));
		json_number(json, "pid", series->pid);
		put_peak(json, &series->peak);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

void print_info_json(const struct info *info)
{
	struct json json = { .out = stdout, .is_indented = true };
	const struct profile *profile = &info->profile;

	json_open(&json, NULL, '{');
	put_file(&json, info);
	put_run(&json, info);
	json_number(&json, "samples", info->nr_samples);
	json_number(&json, "weight", info->weight);
	json_string_or_null(&json, "unit",
			    info->was_sampled ? metadata_unit(&profile->metadata) : "");
	json_number(&json, "unique_stacks", info->inventory.nr_stacks);
	put_states(&json, info->inventory.states);
	put_resident(&json, profile, &info->inventory.resident);
	put_statistics(&json, info, 0, FIRST_END_STAT);
	put_statistics(&json, info, STAT_MISSING, NR_STATS);
	json_open(&json, "stack_endings", '{');
	put_statistics(&json, info, FIRST_END_STAT, LAST_END_STAT + 1);
	json_close(&json, '}');
	json_open(&json, "cost", '{');
	put_statistics(&json, info, STAT_CPU_TIME, STAT_PEAK_MAPS + 1);
	json_close(&json, '}');
	put_list(&json, "processes", profile, &info->inventory.processes, put_process);
	put_list(&json, "threads", profile, &info->inventory.threads, put_thread);
	put_list(&json, "files", profile, &info->inventory.files, put_module);
	json_close(&json, '}');
	putchar('\n');
}
