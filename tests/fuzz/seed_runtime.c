// SPDX-License-Identifier: BSD-2-Clause
/* Just enough to pass for an interpreter. The real ones are too large to mutate with any effect. */
#define FUNCTION(name, callee)                    \
	int name(int n);                          \
	__attribute__((noinline)) int name(int n) \
	{                                         \
		return callee(n) + 1;             \
	}

int elsewhere(int n);

#if defined(PYTHON_VERSION)
const unsigned long Py_Version = PYTHON_VERSION;
long PyCode_Type[2] = { 1 };
struct {
	char cookie[8];
	unsigned long version, free_threaded, offsets[160];
} _PyRuntime __attribute__((section(".PyRuntime"))) = { "xdebugpy", PYTHON_VERSION, 0, { 8 } };
const void *const pointers[] = { &_PyRuntime, PyCode_Type };

int report(const char *format, int n);
__attribute__((cold)) int seldom(int n);

int gc_collect_main(int n);
__attribute__((noinline)) int gc_collect_main(int n)
{
	while (report("gc: collecting generation %d...\n", n))
		if (elsewhere(n) == 7)
			n = seldom(n) + seldom(n + 1);
	return n;
}

FUNCTION(PyGC_Collect, gc_collect_main)
FUNCTION(_PyEval_EvalFrameDefault, PyGC_Collect)
#elif defined(RUBY_MINOR)
const char ruby_version[] = { '3', '.', '0' + RUBY_MINOR, '.', '0', 0 };
const int ruby_api_version[] = { 3, RUBY_MINOR };
__thread void *ruby_current_ec;

static int current(int n)
{
	return !ruby_current_ec;
}

FUNCTION(rb_during_gc, current)

static __attribute__((noinline)) int vm_exec_core(int n)
{
	volatile int frame[16] = { elsewhere(n) };

	__asm__ volatile(".skip 8192");
	return elsewhere(frame[0]) + 1;
}

FUNCTION(rb_vm_exec, vm_exec_core)
FUNCTION(rb_iseq_eval, rb_vm_exec)
#elif defined(V8)
#define EXPORT(variable, name, value) const int variable __asm__(name) = value;
#define CONSTANT(name, value) EXPORT(name, "v8dbg_" #name, value)

EXPORT(major, "_ZN2v88internal7Version6major_E", 12)
EXPORT(minor, "_ZN2v88internal7Version6minor_E", 4)
CONSTANT(SmiShiftSize, 31)
CONSTANT(type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE, 1)
CONSTANT(type_ScopeInfo__SCOPE_INFO_TYPE, 2)
CONSTANT(type_Script__SCRIPT_TYPE, 3)
CONSTANT(type_DebugInfo__DEBUG_INFO_TYPE, 4)
CONSTANT(type_BytecodeArray__BYTECODE_ARRAY_TYPE, 5)
CONSTANT(type_Code__CODE_TYPE, 6)
CONSTANT(frametype_InterpretedFrame, 13)
CONSTANT(CodeKindBaseline, 10)
CONSTANT(class_BytecodeArray__data__uintptr_t, 64)

int in_context(const long *isolate) __asm__("_ZN2v87Isolate9InContextEv");
int in_context(const long *isolate)
{
	return isolate[36] != 0;
}

FUNCTION(after_builtins, elsewhere)
#else
#define TIMES_4(macro, n) macro(n) macro(n + 1) macro(n + 2) macro(n + 3)
#define TIMES_16(macro, n) \
	TIMES_4(macro, n) TIMES_4(macro, n + 4) TIMES_4(macro, n + 8) TIMES_4(macro, n + 12)
#define TIMES_64(macro) \
	TIMES_16(macro, 0) TIMES_16(macro, 16) TIMES_16(macro, 32) TIMES_16(macro, 48)

#define CODE(n) { 0x200, 4 * (n), n, &heap.name, &heap.file },
#define WEAK(n) { 0x300, &heap.codes[n] },
#define HANDLE(n) &heap.weak[n],

/* What user/runtime/pypy/layout.c looks for. Each object starts with its type. */
__attribute__((used)) static struct {
	char version[32];
	struct {
		long type, hash, length;
		char text[8];
	} name, file;
	struct {
		long type, id, line;
		void *name, *file;
	} codes[64];
	struct {
		long type;
		void *code;
	} weak[64];
	struct {
		long type, length;
		void *handles[128];
	} array;
	void *list;
	struct {
		long ready, stack_end;
		void *previous, *next;
	} threads;
} heap = {
	"\0003.9.16\n[PyPy 7.3.11 with",
	{ 0x100, 0, 5, "__a__" },
	{ 0x100, 0, 5, "/a.py" },
	{ TIMES_64(CODE) },
	{ TIMES_64(WEAK) },
	{ 0x400, 128, { TIMES_64(HANDLE) TIMES_64(HANDLE) } },
	&heap.array,
	{ -1, 0, &heap.threads, &heap.threads },
};

#ifdef WITH_EVAL
/* The version and the eval function are sought in whole chunks of the file. */
char more_data[32768] = { 1 };
__asm__(".section .rodata; .skip 65536; .previous");
#endif

/* The instructions that user/runtime/pypy/eval.c knows x86-64's eval function by. */
static __attribute__((noinline)) int execute_frame(int n)
{
	__asm__ volatile(".quad 0x40408b48000018bf, 0x40408b48, 0x11040c748");
	return elsewhere(n);
}

FUNCTION(pypy_main_startup, execute_frame)
#endif
