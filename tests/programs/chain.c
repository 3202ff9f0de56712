// SPDX-License-Identifier: BSD-2-Clause
/* chain MS: main > outer > inner > spin. rules.mk builds it in many ways. */
#include "workload.h"

DEFINE_CHAIN(spin(us))

int main(int argc, char **argv)
{
	outer(duration_us(argc, argv));
	return 0;
}
