// SPDX-License-Identifier: BSD-2-Clause
/*
 * An extension for Ruby, for Java or, with ctypes, for Python, on x86-64. call_stub() has a small
 * frame, and calls generated code that has another, and that counts with the frame pointer in use.
 */
#include <string.h>
#include <sys/mman.h>

typedef unsigned long ruby_value;

__attribute__((weak)) void rb_define_global_function(const char *name, ruby_value (*method)(void),
						     int arity);

ruby_value call_stub(void);
void Init_stub(void);
void Java_Stub_work(void);

ruby_value call_stub(void)
{
	/* push %rbp; mov $100000, %ebp; 1: dec %ebp; jnz 1b; pop %rbp; ret */
	static const char stub[] = "\x55\xbd\xa0\x86\x01\x00\xff\xcd\x75\xfc\x5d\xc3";
	static void (*code)(void);

	if (!code)
		code = memcpy(mmap(NULL, sizeof(stub), PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			      stub, sizeof(stub));
	code();
	return 0;
}

void Init_stub(void)
{
	rb_define_global_function("stub", call_stub, 0);
}

void Java_Stub_work(void)
{
	call_stub();
}
