// SPDX-License-Identifier: BSD-2-Clause
// What the Java programs share. They keep to Java 8, and reach anything newer by reflection.

public class Work {
	static volatile long sink;
	static long milliseconds;

	/** Runs the static method that the first argument names. The second gives its time. */
	static void run(Class<?> jobs, String[] arguments) throws Exception {
		milliseconds = Long.parseLong(arguments[1]);
		jobs.getDeclaredMethod(arguments[0]).invoke(null);
	}

	static long deadline() {
		return System.nanoTime() + milliseconds * 1000000;
	}

	static boolean isBefore(long deadline) {
		return System.nanoTime() < deadline;
	}

	static long stir(long value, long turns) {
		for (long i = 0; i < turns; i++)
			value = value * 6364136223846793005L + (value >>> 29);
		return value;
	}

	static void spin() {
		for (long end = deadline(); isBefore(end);)
			sink = stir(sink + 1, 20000);
	}

	static void announce() {
		System.out.println("ready");
	}
}
