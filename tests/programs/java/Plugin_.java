// SPDX-License-Identifier: BSD-2-Clause
// The class that Reuse copies.

public class Plugin_ implements Runnable {
	static volatile long sink;

	static long work(long value) {
		for (long i = 0; i < 500; i++)
			value = value * 6364136223846793005L + (value >>> 29);
		return value;
	}

	public void run() {
		for (long end = System.nanoTime() + 15000000; System.nanoTime() < end;)
			sink = work(sink + 1);
	}
}
