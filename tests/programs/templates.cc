// SPDX-License-Identifier: BSD-2-Clause
/* templates MS: main > a member of a class template > a lambda > an operator > spin. */
#include "workload.h"

namespace shop
{
struct Till {
	FRAME void operator<<(long us)
	{
		spin(us);
	}
};

template <typename Item, int Size> struct Cart {
	template <typename Visitor> FRAME void each(Visitor visit)
	{
		visit(Size);
	}
};
} // namespace shop

int main(int argc, char **argv)
{
	long us = duration_us(argc, argv);

	shop::Cart<char, 4>().each([us](int) FRAME { shop::Till() << us; });
	return 0;
}
