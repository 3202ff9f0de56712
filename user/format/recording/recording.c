// SPDX-License-Identifier: BSD-2-Clause
#include "format/format.h"
#include "format/recording/writer.h"

static void write_recording(FILE *out, const struct profile *profile, const struct view *view)
{
	struct recording_writer writer = {};

	recording_append(&writer, out, profile, true);
	recording_writer_deinit(&writer);
}

const struct format recording_format = {
	.name = "recording",
	.endings = { ".bpfprof" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS | NEEDS_LINES | NEEDS_MEMORY | NEEDS_ALL,
	.is_binary = true,
	.write = write_recording,
};
