// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Chain MS

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

public class Chain {
	static long sink;

	static long spin(long x) {
		for (int i = 0; i < 2000; i++)
			x = x * x + 1;
		return x;
	}

	static long inner(long x) {
		return spin(x) + 1;
	}

	static void outer() {
		for (int i = 0; i < 20; i++)
			sink += inner(sink);
	}

	public static void main(String[] args) {
		ThreadMXBean threads = ManagementFactory.getThreadMXBean();
		long end = threads.getCurrentThreadCpuTime() + 1000000 * Long.parseLong(args[0]);

		while (threads.getCurrentThreadCpuTime() < end)
			outer();
	}
}
