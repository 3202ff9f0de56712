// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Upcalls.java MS
//
// Has qsort() call back into Java, through the foreign function API of JDK 22.

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

public class Upcalls {
	static final long COUNT = 10000;
	static volatile long sink;

	static int compare(MemorySegment first, MemorySegment second) {
		for (long i = 0; i < 20; i++)
			sink = sink * 31 + i;
		return (int) (sink % 3);
	}

	static void sort(MethodHandle qsort, MemorySegment bytes, MemorySegment order) throws Throwable {
		qsort.invokeExact(bytes, COUNT, 1L, order);
	}

	public static void main(String[] arguments) throws Throwable {
		Linker linker = Linker.nativeLinker();
		FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS);
		MethodHandle qsort = linker.downcallHandle(linker.defaultLookup().find("qsort").get(),
			FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));
		MemorySegment order = linker.upcallStub(
			MethodHandles.lookup().findStatic(Upcalls.class, "compare", type.toMethodType()),
			type, Arena.global());
		MemorySegment bytes = Arena.global().allocate(COUNT);
		long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1000000;

		while (System.nanoTime() < end)
			sort(qsort, bytes, order);
	}
}
