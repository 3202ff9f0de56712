// SPDX-License-Identifier: BSD-2-Clause
/*
 * make-recording [-1] SAMPLES STACKS: writes a recording of seeded random samples to standard
 * output. With -1 it is of version 1, which is all that bpfprof 0.1.0 reads.
 */
#include <err.h>

#include "base/clock.h"
#include "format/recording/writer.h"
#include "tests/unit/made_up.h"

/*
 * Does the writer's first step for it. These samples need nothing else changed, since a reader of
 * version 1 skips the columns that it does not know.
 */
static void start_version_1(struct recording_writer *writer, const struct metadata *metadata)
{
	const u64 numbers[] = { metadata->mode, weight_unit(metadata), metadata->period,
				metadata->event_period, metadata->start };
	const char *const texts[] = { metadata->event, metadata->host, metadata->kernel,
				      metadata->arch, metadata->version };
	byte_list section = {};

	fwrite(RECORDING_MAGIC "\1\0\0\0", RECORDING_MAGIC_SIZE + sizeof(u32), 1, stdout);
	put_uleb128s(&section, numbers, ARRAY_SIZE(numbers));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		vec_append(&section, texts[i], strlen(texts[i]) + 1);
	put_uleb128(&writer->chunk, SECTION_METADATA);
	put_uleb128(&writer->chunk, section.count);
	vec_append(&writer->chunk, section.items, section.count);
	vec_deinit(&section);
	writer->nr_values = 1;
	for (enum table table = 0; table < NR_TABLES; table++)
		writer->nr_rows[table] = schemas[table].nr_fixed_rows;
}

int main(int argc, char **argv)
{
	bool is_version_1 = argc > 1 && !strcmp(argv[1], "-1");
	struct recording_writer writer = {};
	struct profile profile;

	if (argc != 3 + is_version_1)
		errx(2, "expected the numbers of samples and of stacks");
	make_up_profile(&profile, NSEC_PER_MSEC, strtoul(argv[argc - 1], NULL, 10));
	make_up_samples(&profile, strtoull(argv[argc - 2], NULL, 10));
	if (is_version_1)
		start_version_1(&writer, &profile.metadata);
	recording_append(&writer, stdout, &profile, true);
	recording_writer_deinit(&writer);
	profile_deinit(&profile);
	return fflush(stdout) != 0;
}
