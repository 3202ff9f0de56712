// SPDX-License-Identifier: BSD-2-Clause
/*
 * assembled MS SHAPE [gdb|jitdump|libgcc|tail_call]: main > outer > inner > a copy of that shape of
 * x86-64 code, which counts by itself and then in count(). Each shape gets the limit in rdi,
 * count() in rsi and the top of a spare stack in rdx. The shape "opaque" can have its table
 * published. With tail_call, inner calls a function that jumps to the copy.
 */
#include "publish.h"

#define CODE_SIZE 65536
#define LIMIT 100000
#define NR_SIZES 4

#define SHAPE(name, text)                                                         \
	extern const char name[], name##_end[];                                   \
	__asm__(".pushsection .rodata; " #name ": " text "; " #name "_end: int3;" \
		".popsection")

#define COUNT "mov %rdi, %rcx; 9: dec %rcx; jnz 9b;"
#define ENTER "push %rbp; sub $32, %rsp; mov $1, %ebp;"
#define LEAVE "add $32, %rsp; pop %rbp;"

/* Like PCRE2's, each subroutine takes its return address off the stack, and puts it back. */
SHAPE(subroutines, ENTER "call 1f; call 2f;" LEAVE "ret;"
			 "1: pop %r8;" COUNT "push %r8; ret;"
			 "2: popq 8(%rsp); call *%rsi; pushq 8(%rsp); ret");

/* Like a trace of CPython's JIT, it leaves by an indirect jump. */
SHAPE(tail_jump, ENTER COUNT "call *%rsi;" LEAVE "lea 1f(%rip), %rax; jmp *%rax; int3; 1: ret");

SHAPE(dispatch, ENTER COUNT "call *%rsi; lea 1f(%rip), %rax; jmp *%rax; 1:" LEAVE "ret");

/* A loop of indirect jumps, on top of whose frame an earlier call has left its return address. */
SHAPE(stale, "sub $8, %rsp; call 1f; call 3f; add $8, %rsp; ret;"
	     "1: sub $8, %rsp; call 2f; add $8, %rsp; 2: ret;"
	     "3: sub $16, %rsp; lea 4f(%rip), %rax; lea 5f(%rip), %rdx;"
	     "4: dec %rdi; cmovz %rdx, %rax; jmp *%rax; 5: add $16, %rsp; ret");

SHAPE(realigned, "push %rbp; push %rbx; mov $1, %ebp; mov %rsp, %rbx; and $-256, %rsp;" COUNT
		 "call *%rsi; mov %rbx, %rsp; pop %rbx; pop %rbp; ret");

/* Like oneDNN's kernels, it keeps the old stack pointer in the realigned frame. */
SHAPE(saved_sp, "push %rbp; mov %rsp, %rax; sub $32, %rsp; and $-256, %rsp; mov %rax, 8(%rsp);"
		"mov $1, %ebp;" COUNT "call *%rsi; mov 8(%rsp), %rsp; pop %rbp; ret");

SHAPE(unrolled, ENTER COUNT "call *%rsi; .rept 9000; inc %eax; .endr;" LEAVE "ret");

/* No instruction shows the size of its frame. That it clears the frame pointer means nothing. */
SHAPE(opaque,
      ENTER "xor %ebp, %ebp;" COUNT "call *%rsi; mov $32, %eax; add %rax, %rsp; pop %rbp; ret");

/* Its frame gets another size from time to time, far from the instructions that are sampled. */
SHAPE(resized,
      "push %rbp; sub $32, %rsp; mov $1, %ebp;" COUNT "call *%rsi; .skip 16, 0x90;" LEAVE "ret");

/*
 * Like Erlang, it runs two functions with frame pointers on the spare stack, above a return address
 * that follows no call. The second goes back to the thread's stack for its call of count().
 */
SHAPE(own_stack, "push %rbp; push %rbx; push %r12; mov %rsp, %rbx; mov %rdx, %r12;"
		 "lea -64(%rdx), %rsp; xor %ebp, %ebp; lea 3f(%rip), %rax; push %rax;"
		 "push %rbp; mov %rsp, %rbp; call 2f; leave; ret;"
		 "2: push %rbp; mov %rsp, %rbp;" COUNT "mov %rbp, -8(%r12); mov %rbx, %rsp;"
		 "call *%rsi; mov -8(%r12), %rbp; leave; ret; .skip 8;"
		 "3: lea 4f(%rip), %rax; jmp *%rax; int3;"
		 "4: mov %rbx, %rsp; pop %r12; pop %rbx; pop %rbp; ret");

/* Like the loop of Erlang's scheduler, it clears the frame pointer, and later loads a stack. */
SHAPE(scheduler,
      "push %rbp; push %r12; push %r12; mov %rdx, %r12; mov %rsp, -8(%r12);"
      "xor %ebp, %ebp; call *%rsi; mov -8(%r12), %rsp; pop %r12; pop %r12; pop %rbp; ret");

/* The table of "opaque", which is right between its prologue and its epilogue. */
static struct __attribute__((packed, aligned(8))) {
	unsigned char cie[24];
	uint32_t length, cie_distance;
	uint64_t start, size;
	unsigned char instructions[8];
	uint32_t terminator;
} eh_frame = {
	/* Version 1, "zR", factors 1 and -8, absolute addresses; the return address is at CFA-8. */
	{ 20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0, 0x90, 1 },
	.length = 28,
	.cie_distance = 28,
	.instructions = { 0, 0x0c, 7, 48, 0x86, 2 }, /* CFA = rsp+48, and rbp is at CFA-16 */
};

void __register_frame(void *section);

static char *code;
static char *spare_stack;
static int is_tail_called;

static FRAME void count(long limit)
{
	count_to(limit);
}

typedef void entry(long limit, void (*callee)(long), void *stack, void *start);

entry jump_to_start;
__asm__(".pushsection .text; jump_to_start: jmp *%rcx; .popsection");

DEFINE_CHAIN(for_cpu_time(us) is_tail_called ? jump_to_start(LIMIT, count, spare_stack, code) :
					       ((entry *)code)(LIMIT, count, spare_stack, code))

static void resize_frame(size_t size, char frame_size)
{
	code[4] = frame_size;
	code[size - 3] = frame_size;
}

static size_t copy_shape(const char *wanted)
{
#define ROW(name)                       \
	{                               \
#name, name, name##_end \
	}
	static const struct {
		const char *name, *start, *end;
	} shapes[] = { ROW(subroutines), ROW(tail_jump), ROW(dispatch), ROW(realigned),
		       ROW(saved_sp),	 ROW(unrolled),	 ROW(opaque),	ROW(resized),
		       ROW(own_stack),	 ROW(scheduler), ROW(stale) };

	for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++)
		if (!strcmp(shapes[i].name, wanted)) {
			memcpy(code, shapes[i].start, shapes[i].end - shapes[i].start);
			return shapes[i].end - shapes[i].start;
		}
	errx(2, "there is no shape %s", wanted);
}

int main(int argc, char **argv)
{
	const char *way = argc > 3 ? argv[3] : "";

	code = mmap(NULL, 2 * CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		err(1, "mmap");
	spare_stack = code + 2 * CODE_SIZE;
	is_tail_called = !strcmp(way, "tail_call");
	eh_frame.start = (uintptr_t)code;
	eh_frame.size = copy_shape(argument(argc, argv, 2));
	publish(way,
		&(struct function){ code, eh_frame.size, argv[2], &eh_frame, sizeof(eh_frame) });
	if (!strcmp(way, "libgcc"))
		__register_frame(&eh_frame);

	for (int i = 0; i < NR_SIZES; i++) {
		if (mode_is(argc, argv, "resized"))
			resize_frame(eh_frame.size, (char)(16 + 32 * i));
		outer(duration_us(argc, argv) / NR_SIZES);
	}
	return 0;
}
