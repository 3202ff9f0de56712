// SPDX-License-Identifier: BSD-2-Clause
/* A program with every kind of symbol. The tests build it in many ways and read it; it never runs.
 */
#include <stdio.h>

int exported(int n);
int main(int argc, char **argv);

__attribute__((noinline, used)) static int hidden(int n)
{
	return printf("%d\n", n) + 1;
}

__attribute__((noinline)) int exported(int n)
{
	return hidden(n) * 3;
}

extern int __exported(int n) __attribute__((alias("exported")));
extern int exported_too(int n) __attribute__((alias("exported")));
static int ex(int n) __attribute__((alias("exported"), used));

__attribute__((used)) static int (*resolve(void))(int)
{
	return exported;
}

int indirect(int n) __attribute__((ifunc("resolve")));

int main(int argc, char **argv)
{
	return exported(argc) + indirect(argc);
}

/* Plain data as code, so that it assembles for any architecture. */
__asm__(".pushsection .text\n"
	".balign 16\n"
	".type outer, %function; .type inner, %function; .type straddler, %function\n"
	"outer: .skip 16\n"
	"inner: .skip 16\n"
	".size inner, 16\n"
	"\"$x\": label: .skip 16\n"
	".size \"$x\", 8\n"
	"straddler: .skip 32\n"
	".size outer, 64; .size straddler, 32\n"
	"nameless: .skip 16\n"

	".type sizeless, %function\n"
	"sizeless: .cfi_startproc; .skip 16; .cfi_endproc\n"
	".cfi_startproc; .skip 16; .cfi_endproc\n"
	".type bare, %function\n"
	"bare: .skip 16\n"

	"untyped: .skip 16\n"
	".size untyped, 16\n"
	".type \"versioned@V1\", %function\n"
	"\"versioned@V1\": .skip 16\n"
	".size \"versioned@V1\", 16\n"
	".popsection\n");
