// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Loops JOB MS
//
// Each job has two short loops that work 3:1.

public class Loops extends Work {
	static int turns = 300;
	static int[] numbers = new int[3 * turns];

	static long heavy(long value) {
		return stir(value, 3 * turns);
	}

	static long light(long value) {
		return stir(value, turns);
	}

	static void polled() {
		for (long end = deadline(); isBefore(end);)
			sink = light(heavy(sink + 1));
	}

	static long sumMany(long sum) {
		for (int i = 0; i < 3 * turns; i++)
			sum = sum * 31 + numbers[i];
		return sum;
	}

	static long sumFew(long sum) {
		for (int i = 0; i < turns; i++)
			sum = sum * 31 + numbers[i];
		return sum;
	}

	static void counted() {
		for (long end = deadline(); isBefore(end);)
			sink = sumFew(sumMany(sink));
	}

	public static void main(String[] arguments) throws Exception {
		run(Loops.class, arguments);
	}
}
