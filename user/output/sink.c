// SPDX-License-Identifier: BSD-2-Clause
#include "output/sink.h"

#include "base/log.h"

#define MAX_TRIES 10

static int put_report(struct sink *sink, const struct report *report, struct error *error)
{
	return output_write(&sink->output, report, error);
}

static int append_to_stream(struct sink *sink, const struct report *report, bool is_last,
			    struct error *error)
{
	sink->stream = sink->stream ?: output_open(&sink->output, error);
	if (!sink->stream)
		return -ENOMEM;
	errno = 0;
	recording_append(&sink->writer, sink->stream, report->profile, is_last);
	if (fflush(sink->stream) || ferror(sink->stream))
		return error_from_errno(error, "cannot write %s", sink->output.name);
	if (!is_last || !output_check_stream(&sink->output, error))
		return 0;
	sink->nr_written = 0;
	return -ENOENT;
}

static const struct sink_type stream_sink = { .put = put_report, .append = append_to_stream };

static int put_in_file(struct sink *sink, const struct report *report, struct error *error)
{
	struct file_content content = growing_file_content(&sink->file);

	if (!sink_is_recording(sink))
		return put_report(sink, report, error);
	if (growing_file_move(&sink->file, put_file(&sink->output.place, !sink->folder, &content)))
		return 0;
	return error_from_errno(error, "cannot write %s", sink->output.name);
}

void sink_queue(struct sink *sink, const struct profile *profile, bool is_last)
{
	FILE *stream = growing_file_stream(&sink->file);

	recording_append(&sink->writer, stream, profile, is_last);
	fclose(stream);
}

static int append_to_file(struct sink *sink, const struct report *report, bool is_last,
			  struct error *error)
{
	struct growing_file *file = &sink->file;
	const char *name = sink->output.name;

	sink_queue(sink, report->profile, is_last);
	if (file->fd < 0)
		return sink->type->put(sink, report, error);
	if (!growing_file_is_damaged(file) && !is_unlinked(file->fd))
		return growing_file_flush(file) ? 0 :
						  error_from_errno(error, "cannot write %s", name);
	sink->nr_written = sink->nr_rotated;
	if (growing_file_is_damaged(file))
		return error_set(
			error, EIO,
			"another program has overwritten %s; the times of its samples are lost",
			name);
	return sink->type->restore(sink, report, error);
}

static bool rescue_recording(struct sink *sink)
{
	struct file_content content = growing_file_content(&sink->file);

	return growing_file_move(&sink->file,
				 output_rescue_content(&sink->output, content, &sink->saved_to));
}

/* Our descriptor still leads to the removed file's content, so the run goes on in a copy. */
static int restore_elsewhere(struct sink *sink, const struct report *report, struct error *error)
{
	if (!rescue_recording(sink))
		return error_set(error, ENOENT, "%s was removed", sink->output.name);
	error_format(error, 0, "%s was removed; the recording goes on in %s", sink->output.name,
		     sink->saved_to);
	free(sink->chosen_path);
	sink->output.name = sink->chosen_path = xstrdup(sink->saved_to);
	return SINK_MOVED;
}

static const struct sink_type file_sink = { put_in_file, append_to_file, restore_elsewhere };

/* Runs for every file that is put in the folder, since the folder may have been removed. */
static int choose_dated_name(struct sink *sink, struct error *error)
{
	const struct format *format = sink->output.format;
	char *prefix __free = xasprintf("%s/", sink->folder);
	int err = make_folders(sink->folder, error);

	if (err)
		return err;
	output_deinit(&sink->output);
	free(sink->chosen_path);
	sink->chosen_path = dated_path(prefix, sink->date, output_ending(format));
	err = output_init(&sink->output, sink->chosen_path, format, error);
	sink->output.is_dated = true;
	return err;
}

/* Tries again if another run takes the same name, or a cleaning job removes the folder. */
static int put_in_folder(struct sink *sink, const struct report *report, struct error *error)
{
	int err, tries = 0;

	do
		err = choose_dated_name(sink, error) ?: put_in_file(sink, report, error);
	while ((err == -EEXIST || err == -ENOENT) && ++tries < MAX_TRIES);
	return err;
}

static int restore_in_folder(struct sink *sink, const struct report *report, struct error *error)
{
	char *name __free = xstrdup(sink->output.name);
	int err = put_in_folder(sink, report, error);

	if (!err)
		log_warning("%s was removed, and has been written again as %s", name,
			    sink->chosen_path);
	return err;
}

static const struct sink_type folder_sink = { put_in_folder, append_to_file, restore_in_folder };

int sink_init_path(struct sink *sink, const char *path, const struct format *format,
		   struct error *error)
{
	int err;

	*sink = (struct sink){ .file.fd = -1 };
	err = output_init(&sink->output, path, format, error);
	sink->type = sink->output.stream_fd >= 0 ? &stream_sink : &file_sink;
	return err;
}

static struct sink empty_folder_sink(const char *folder, const struct format *format, time_t date)
{
	return (struct sink){
		.type = &folder_sink,
		.output = { .format = format, .stream_fd = -1, .place.folder_fd = -1 },
		.folder = folder,
		.date = date,
		.file.fd = -1,
	};
}

int sink_init_folder(struct sink *sink, const char *folder, const struct format *format,
		     struct error *error)
{
	*sink = empty_folder_sink(folder, format, time(NULL));
	return choose_dated_name(sink, error);
}

void sink_deinit(struct sink *sink)
{
	if (sink->stream)
		fclose(sink->stream);
	growing_file_deinit(&sink->file);
	recording_writer_deinit(&sink->writer);
	output_deinit(&sink->output);
	free(sink->chosen_path);
	free(sink->saved_to);
}

void sink_start_period(struct sink *sink, time_t date)
{
	struct sink next = empty_folder_sink(sink->folder, sink->output.format, date);

	next.nr_written = next.nr_rotated = sink->nr_written;
	sink_deinit(sink);
	*sink = next;
}

bool sink_rescue(struct sink *sink, struct report report, bool lacks_samples)
{
	struct profile untimed = *report.profile;

	free(sink->saved_to);
	sink->saved_to = NULL;
	if (sink->file.fd >= 0 || sink->file.pending.count) {
		if (!growing_file_is_damaged(&sink->file))
			return rescue_recording(sink);
		/* The single samples were lost with the file, but the profile still has their
		 * totals. */
		if (lacks_samples) {
			untimed.keeps_samples = false;
			untimed.timeline = (struct timeline){};
			untimed.readings.count = 0;
			report.profile = &untimed;
		}
	}
	return output_rescue(&sink->output, &report, &sink->saved_to);
}
