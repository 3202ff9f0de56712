// SPDX-License-Identifier: BSD-2-Clause
/* The native methods of Jobs. */
#include <jni.h>
#include <stdlib.h>
#include <string.h>

#define SCRIBBLED_WORDS 96

JNIEXPORT void JNICALL Java_Jobs_down(JNIEnv *env, jclass jobs, jint depth);
JNIEXPORT void JNICALL Java_Jobs_scribble(JNIEnv *env, jclass jobs, jint seed);

static __attribute__((noinline)) void call_up(JNIEnv *env, jclass jobs, jint depth)
{
	(*env)->CallStaticVoidMethod(env, jobs, (*env)->GetStaticMethodID(env, jobs, "up", "(I)V"),
				     depth);
}

JNIEXPORT void JNICALL Java_Jobs_down(JNIEnv *env, jclass jobs, jint depth)
{
	call_up(env, jobs, depth);
}

static __attribute__((noinline)) void spin(void)
{
	for (volatile int i = 0; i < 300000; i++)
		;
}

/* Spins while some words of its callers' frames are random, or are copies of one another. */
JNIEXPORT void JNICALL Java_Jobs_scribble(JNIEnv *env, jclass jobs, jint seed)
{
	long *callers = __builtin_dwarf_cfa(), saved[SCRIBBLED_WORDS];

	memcpy(saved, callers, sizeof(saved));
	srandom(seed);
	for (int i = 0; i < SCRIBBLED_WORDS; i++)
		if (random() % 4 == 0)
			callers[i] = random() % 2 ? saved[random() % SCRIBBLED_WORDS] :
						    random() << random() % 32;
	spin();
	memcpy(callers, saved, sizeof(saved));
}
