// SPDX-License-Identifier: BSD-2-Clause
/* dlopen MS LIBRARY: spin for MS, then load LIBRARY and spin in it for as long. */
#include <dlfcn.h>

#include "libwork.h"
#include "workload.h"

int main(int argc, char **argv)
{
	long us = duration_us(argc, argv);
	__typeof__(library_work) *work;
	void *library;

	spin(us);
	library = dlopen(argument(argc, argv, 2), RTLD_NOW);
	work = library ? dlsym(library, "library_work") : NULL;
	if (!work)
		errx(1, "%s", dlerror());
	work(us);
	return 0;
}
