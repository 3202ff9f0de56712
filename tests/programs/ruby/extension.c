// SPDX-License-Identifier: BSD-2-Clause
/* A Ruby extension, with native frames that stand at known places among Ruby's. */
#include <ruby.h>
#include <time.h>

#define FRAME __attribute__((noinline))

/* Words of an execution context and of a control frame, the same from Ruby 3.1 to 4.0. */
enum {
	EC_FRAME = 2,
	EC_THREAD = 6
};
enum {
	FRAME_PC = 0,
	FRAME_ISEQ = 2,
	FRAME_EP = 4
};

void Init_extension(void);

static double cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static FRAME void native_spin(double ms)
{
	double end = cpu_ms() + ms;

	while (cpu_ms() < end) {
		for (volatile int turn = 0; turn < 20000; turn++)
			;
	}
}

static FRAME VALUE native_work(VALUE self, VALUE ms)
{
	native_spin(NUM2DBL(ms));
	return self;
}

static FRAME VALUE native_step(void)
{
	return rb_yield(Qnil);
}

static FRAME VALUE native_each(VALUE self)
{
	native_step();
	return self;
}

static FRAME VALUE native_relay(VALUE self, VALUE ms)
{
	return rb_funcall(self, rb_intern("work"), 1, ms);
}

/* A thread points to its execution context, which points back, a few words after its list node. */
static VALUE *execution_context(void)
{
	VALUE **thread = DATA_PTR(rb_thread_current());

	for (int word = 5; word <= 6; word++) {
		if (thread[word] && thread[word][EC_THREAD] == (VALUE)thread)
			return thread[word];
	}
	rb_raise(rb_eRuntimeError, "no execution context");
}

/* The control frame of this C method's caller. A frame has 7 or 8 words, and self is the fourth. */
static VALUE *calling_frame(VALUE caller)
{
	VALUE *frame = (VALUE *)execution_context()[EC_FRAME];

	for (int words = 7; words <= 8; words++) {
		if (frame[words + 3] == caller)
			return frame + words;
	}
	rb_raise(rb_eRuntimeError, "no calling frame");
}

static FRAME void spin_with(VALUE *word, VALUE value, double ms)
{
	volatile VALUE *damaged = word;
	VALUE sound = *damaged;

	*damaged = value;
	native_spin(ms);
	*damaged = sound;
}

static FRAME VALUE native_damage(VALUE self, VALUE caller, VALUE kind, VALUE time)
{
	static VALUE cycle[8];
	const VALUE wild = 0xdead0000beef0;
	VALUE *frame = calling_frame(caller);
	ID damage = rb_to_id(kind);
	double ms = NUM2DBL(time);

	/* An environment with no flags, whose parent is itself. The pointer's low bit is a tag. */
	cycle[3] = (VALUE)&cycle[4] | 1;

	if (damage == rb_intern("wild_frame"))
		spin_with(&execution_context()[EC_FRAME], wild, ms);
	else if (damage == rb_intern("wild_code"))
		spin_with(&frame[FRAME_ISEQ], wild, ms);
	else if (damage == rb_intern("string_for_code"))
		spin_with(&frame[FRAME_ISEQ], kind, ms);
	else if (damage == rb_intern("wild_pc"))
		spin_with(&frame[FRAME_PC], wild, ms);
	else if (damage == rb_intern("cycle"))
		spin_with(&frame[FRAME_EP], (VALUE)&cycle[4], ms);
	else
		rb_raise(rb_eArgError, "no such damage");
	return self;
}

void Init_extension(void)
{
	VALUE native = rb_define_module("Native");

	rb_define_singleton_method(native, "work", native_work, 1);
	rb_define_singleton_method(native, "each", native_each, 0);
	rb_define_singleton_method(native, "relay", native_relay, 1);
	rb_define_singleton_method(native, "damage", native_damage, 3);
	native_spin(NUM2DBL(rb_gv_get("$init_ms")));
}
