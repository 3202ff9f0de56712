// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Shapes all MS
//
// Reaches spot() in many ways, often enough for each to be compiled. It prints each stack that
// Thread.getStackTrace() gives there, as "stack" and then the frames from the root.

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

public class Shapes extends Work {
	static boolean prints;

	static int spot() {
		if (prints) {
			StackTraceElement[] trace = Thread.currentThread().getStackTrace();
			StringBuilder line = new StringBuilder("stack ");

			for (int i = trace.length - 1; i > 1; i--)
				line.append(String.format("%s.%s (%s%s);", trace[i].getClassName(),
					trace[i].getMethodName(), trace[i].getFileName(),
					trace[i].getLineNumber() > 0 ? ":" + trace[i].getLineNumber() : ""));
			System.err.println(line);
		}
		sink = stir(sink + 1, 2000);
		return 0;
	}

	interface Greeter {
		default int greet() {
			return spot();
		}
	}

	static class Box implements Greeter, Comparable<Box> {
		Box(boolean visits) {
			if (visits)
				spot();
		}

		public int compareTo(Box other) {
			return spot();
		}

		synchronized int locked() {
			return spot();
		}
	}

	static int overloaded(int number) {
		return overloaded("");
	}

	static int overloaded(String text) {
		return spot();
	}

	static int handler() {
		try {
			throw new IllegalStateException();
		} catch (IllegalStateException e) {
			return spot();
		} finally {
			spot();
		}
	}

	static int recursive(int depth) {
		if (depth == 0)
			return spot();
		return recursive(depth - 1);
	}

	static void round(MethodHandle handle) throws Throwable {
		spot();
		new Box(true).greet();
		new Box(false).locked();
		overloaded(1);
		handler();
		recursive(3);
		Arrays.sort(new Box[] { new Box(false), new Box(false) });
		new HashMap<String, Integer>().computeIfAbsent("", key -> spot());
		Optional.<Integer>empty().orElseGet(Shapes::spot);
		IntStream.range(0, 1).map(n -> spot()).sum();
		new Callable<Integer>() {
			public Integer call() {
				return spot();
			}
		}.call();
		sink += (int) handle.invokeExact();
	}

	public static void main(String[] arguments) throws Throwable {
		MethodHandle handle = MethodHandles.lookup().findStatic(Shapes.class, "spot",
			MethodType.methodType(int.class));

		handle = MethodHandles.filterReturnValue(handle, MethodHandles.identity(int.class));
		milliseconds = Long.parseLong(arguments[1]);
		prints = true;
		for (long end = deadline(); prints || isBefore(end); prints = false)
			round(handle);
	}
}
