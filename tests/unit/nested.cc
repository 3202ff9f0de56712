// SPDX-License-Identifier: BSD-2-Clause
/* Calls inlined into each other, around the label "mark". The tests know its line numbers. */
#define INLINE inline __attribute__((always_inline))

volatile int sink;

namespace shop {
namespace till {
template <typename T> struct Drawer {
	static INLINE void open(T n)
	{
		__asm__ volatile(".globl mark\nmark: nop" : : "r"(n) : "memory");
	}
};
}

INLINE void pay(int n)
{
	for (int i = sink; i < n; i = sink)
		sink = i * n;
	till::Drawer<int>::open(n);
	if (__builtin_expect(sink == 7, 0))
		sink = n / sink;
}

__attribute__((noinline)) void checkout(int n)
{
	pay(n);
	sink = 1;
}
}

namespace {
INLINE void local(int n)
{
	auto twice = [](int m) __attribute__((always_inline)) {
		__asm__ volatile(".globl local_mark\nlocal_mark: nop" : : "r"(m) : "memory");
	};
	twice(n);
}
}

int main(int argc, char **)
{
	shop::checkout(argc);
	local(argc);
}
