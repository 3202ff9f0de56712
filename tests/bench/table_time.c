// SPDX-License-Identifier: BSD-2-Clause
/* table_time FILE: builds its unwind table, and prints the CPU time in ns, its rows and its bytes.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/clock.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

int main(int argc, char **argv)
{
	u64 start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	const struct unwind_table *table;
	struct binary *binary;
	int fd;

	if (argc != 2)
		errx(2, "usage: table_time FILE");
	fd = open(argv[1], O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		err(1, "%s", argv[1]);
	binary = binary_open(fd, argv[1], (struct debug_search){ .root_fd = -1 });
	table = binary_unwind_table(binary);
	if (!table)
		errx(1, "%s has no unwind table", argv[1]);
	printf("%llu %u %zu\n", clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start, table->nr_rows,
	       unwind_table_size(table));
	binary_close(binary);
	return 0;
}
