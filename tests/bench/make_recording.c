// SPDX-License-Identifier: BSD-2-Clause
/* make-recording SAMPLES STACKS: writes a recording of seeded random samples to standard output. */
#include <err.h>

#include "base/clock.h"
#include "format/recording/writer.h"
#include "tests/unit/made_up.h"

int main(int argc, char **argv)
{
	struct recording_writer writer = {};
	struct profile profile;

	if (argc != 3)
		errx(2, "expected the numbers of samples and of stacks");
	make_up_profile(&profile, NSEC_PER_MSEC, strtoul(argv[2], NULL, 10));
	make_up_samples(&profile, strtoull(argv[1], NULL, 10));
	recording_append(&writer, stdout, &profile, true);
	recording_writer_deinit(&writer);
	profile_deinit(&profile);
	return fflush(stdout) != 0;
}
