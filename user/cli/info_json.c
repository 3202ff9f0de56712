// SPDX-License-Identifier: BSD-2-Clause
/* Scripts depend on the keys, which docs/report.md lists. Each is always there, if only as null. */
#include "base/clock.h"
#include "base/json.h"
#include "cli/info.h"

struct writer {
	const struct info *info;
	int depth;
	bool is_empty; /* the object or the array that is open */
};

static void new_line(const struct writer *writer)
{
	printf("\n%*s", 2 * writer->depth, "");
}

/* An array's item has no @key. */
static void start_value(struct writer *writer, const char *key)
{
	if (!writer->is_empty)
		putchar(',');
	writer->is_empty = false;
	if (writer->depth)
		new_line(writer);
	if (key)
		printf("\"%s\": ", key);
}

static void open_group(struct writer *writer, const char *key, char bracket)
{
	start_value(writer, key);
	putchar(bracket);
	writer->depth++;
	writer->is_empty = true;
}

static void close_group(struct writer *writer, char bracket)
{
	writer->depth--;
	if (!writer->is_empty)
		new_line(writer);
	putchar(bracket);
	writer->is_empty = false;
}

static void put_word(struct writer *writer, const char *key, const char *word)
{
	start_value(writer, key);
	fputs(word, stdout);
}

static void put_text(struct writer *writer, const char *key, const char *text)
{
	put_word(writer, key, *text ? "" : "null");
	if (*text)
		json_put_string(stdout, text);
}

static void put_string(struct writer *writer, const char *key, u32 id)
{
	put_text(writer, key, profile_string(&writer->info->profile, id));
}

static void put_number_if(struct writer *writer, const char *key, u64 number, bool is_known)
{
	put_word(writer, key, is_known ? "" : "null");
	if (is_known)
		printf("%llu", number);
}

static void put_number(struct writer *writer, const char *key, u64 number)
{
	put_number_if(writer, key, number, true);
}

static void put_unless_zero(struct writer *writer, const char *key, u64 number)
{
	put_number_if(writer, key, number, number);
}

static void put_ratio(struct writer *writer, const char *key, u64 dividend, u64 divisor)
{
	put_word(writer, key, divisor ? "" : "null");
	if (divisor)
		printf("%.3f", (double)dividend / (double)divisor);
}

/* Those from @first up to @end. */
static void put_statistics(struct writer *writer, enum statistic first, enum statistic end)
{
	const struct info *info = writer->info;

	for (enum statistic i = first; i < end; i++)
		put_number_if(writer, statistic_name(i), info->profile.metadata.statistics[i],
			      info->was_sampled);
}

static void put_file(struct writer *writer, const struct info *info)
{
	put_text(writer, "file", info->name);
	put_text(writer, "format", info->facts.version ? "recording" : "folded");
	put_unless_zero(writer, "format_version", info->facts.version);
	put_word(writer, "gzipped", info->facts.is_gzipped ? "true" : "false");
	put_word(writer, "whole", info->facts.is_whole ? "true" : "false");
	put_number(writer, "disk_bytes", info->facts.size);
	put_number(writer, "memory_bytes", info->memory);
	put_ratio(writer, "disk_bytes_per_sample", info->facts.size, info->nr_samples);
	put_ratio(writer, "memory_bytes_per_sample", info->memory, info->nr_samples);
}

static void put_run(struct writer *writer, const struct info *info)
{
	const struct metadata *metadata = &info->profile.metadata;

	put_text(writer, "host", metadata->host);
	put_text(writer, "kernel", metadata->kernel);
	put_text(writer, "arch", metadata->arch);
	put_text(writer, "bpfprof_version", metadata->version);
	put_text(writer, "mode", info->was_sampled ? mode_names[metadata->mode] : "");
	put_text(writer, "event", metadata->event);
	put_ratio(writer, "frequency_hz", NSEC_PER_SEC, metadata->period);
	put_unless_zero(writer, "period_ns", metadata->period);
	put_unless_zero(writer, "event_period", metadata->event_period);
	put_text(writer, "start", info->start);
	put_unless_zero(writer, "start_us", metadata->start);
}

static void put_process(struct writer *writer, const struct inventory_entry *entry)
{
	const struct thread *thread = profile_thread(&writer->info->profile, entry->id);

	put_string(writer, "name", thread->process_name);
	put_unless_zero(writer, "pid", thread->pid);
	put_unless_zero(writer, "parent", thread->parent);
	put_string(writer, "command_line", thread->command_line);
	put_string(writer, "cgroup", thread->cgroup);
}

static void put_thread(struct writer *writer, const struct inventory_entry *entry)
{
	const struct thread *thread = profile_thread(&writer->info->profile, entry->id);

	put_string(writer, "name", thread->name);
	put_unless_zero(writer, "pid", thread->pid);
	put_number(writer, "tid", thread->tid);
}

static void put_module(struct writer *writer, const struct inventory_entry *entry)
{
	const struct module *module = profile_module(&writer->info->profile, entry->id);

	put_string(writer, "path", module->path);
	put_string(writer, "build_id", module->build_id);
}

static void put_list(struct writer *writer, const char *key, const inventory_list *list,
		     void (*put_entry)(struct writer *, const struct inventory_entry *))
{
	open_group(writer, key, '[');
	vec_for_each(entry, list) {
		open_group(writer, NULL, '{');
		put_entry(writer, entry);
		put_number(writer, "weight", entry->weight);
		close_group(writer, '}');
	}
	close_group(writer, ']');
}

static void put_states(struct writer *writer, const u64 *weights)
{
	open_group(writer, "states", '{');
	for (enum thread_state state = 0; state < NR_STATES; state++)
		put_number(writer, state_name(state), weights[state]);
	close_group(writer, '}');
}

static void put_peak(struct writer *writer, const struct memory_reading *peak)
{
	put_unless_zero(writer, "peak_bytes", peak->bytes);
	put_number_if(writer, "peak_time_us", peak->time, peak->bytes);
}

static void put_resident(struct writer *writer, const struct resident *resident)
{
	open_group(writer, "resident", '{');
	put_peak(writer, &resident->total.peak);
	open_group(writer, "processes", '[');
	vec_for_each(series, &resident->processes) {
		open_group(writer, NULL, '{');
		put_string(writer, "name", series->name);
		put_number(writer, "pid", series->pid);
		put_peak(writer, &series->peak);
		close_group(writer, '}');
	}
	close_group(writer, ']');
	close_group(writer, '}');
}

void print_info_json(const struct info *info)
{
	struct writer writer = { .info = info, .is_empty = true };

	open_group(&writer, NULL, '{');
	put_file(&writer, info);
	put_run(&writer, info);
	put_number(&writer, "samples", info->nr_samples);
	put_number(&writer, "weight", info->weight);
	put_text(&writer, "unit", info->was_sampled ? metadata_unit(&info->profile.metadata) : "");
	put_number(&writer, "unique_stacks", info->inventory.nr_stacks);
	put_states(&writer, info->inventory.states);
	put_resident(&writer, &info->inventory.resident);
	put_statistics(&writer, 0, FIRST_END_STAT);
	put_statistics(&writer, STAT_MISSING, NR_STATS);
	open_group(&writer, "stack_endings", '{');
	put_statistics(&writer, FIRST_END_STAT, LAST_END_STAT + 1);
	close_group(&writer, '}');
	open_group(&writer, "cost", '{');
	put_statistics(&writer, STAT_CPU_TIME, STAT_PEAK_MAPS + 1);
	close_group(&writer, '}');
	put_list(&writer, "processes", &info->inventory.processes, put_process);
	put_list(&writer, "threads", &info->inventory.threads, put_thread);
	put_list(&writer, "files", &info->inventory.files, put_module);
	close_group(&writer, '}');
	putchar('\n');
}
