// SPDX-License-Identifier: BSD-2-Clause
#include "format/input.h"

#include <sys/stat.h>

#include "format/folded/reader.h"
#include "format/foreign.h"
#include "format/input_stream.h"
#include "format/recording/reader.h"

const char *input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

static int read_recording(struct input_stream *stream, struct profile *profile,
			  struct input_facts *facts, struct error *error)
{
	struct recording_facts recording;
	int err = recording_read(stream->file, stream->name, profile, &recording, error);

	facts->version = recording.version;
	facts->is_whole = recording.is_whole;
	return err;
}

/* Any bytes can be a name, so a file is called foreign only once it has failed as folded text. */
static int read_folded(struct input_stream *stream, struct profile *profile, struct error *error)
{
	int err = folded_read(stream->file, guess_encoding(stream->head, stream->head_size),
			      stream->is_gzipped ? &stream->size : NULL, stream->name, profile,
			      error);
	struct foreign_kind kind =
		err ? foreign_kind_of(stream->head, stream->head_size) : (struct foreign_kind){};

	if (kind.name)
		return error_set(error, EBADMSG, "%s is %s, not a recording or folded text; %s",
				 stream->name, kind.name, kind.way_out);
	/* Its last count may lack digits, and its lines are sorted, so a part would mislead. */
	if (stream->is_cut)
		return error_set(error, EBADMSG, "%s is a gzip file that is cut off; copy it again",
				 stream->name);
	return stream->head_size ? err : error_set(error, ENODATA, "%s is empty", stream->name);
}

static mode_t mode_of(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && S_ISREG(st.st_mode) ? st.st_mode : ACCESSPERMS;
}

int input_read(const char *path, struct profile *profile, struct input_facts *facts,
	       struct error *error)
{
	struct input_stream *stream = input_stream_open(path, input_name(path));
	int err = stream->err;

	*facts = (struct input_facts){ .mode = mode_of(stream->fd),
				       .is_gzipped = stream->is_gzipped,
				       .is_whole = true };
	if (!err && is_recording(stream->head, stream->head_size))
		err = read_recording(stream, profile, facts, error);
	else if (!err)
		err = read_folded(stream, profile, error);
	if (stream->err) {
		err = stream->err;
		*error = stream->error;
	}
	facts->size = stream->size;
	input_stream_close(stream);
	return err;
}
