// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Threads JOB MS

import java.util.concurrent.locks.LockSupport;

public class Threads extends Work {
	static final Object monitor = new Object();

	static Thread start(String name, Runnable job) {
		Thread thread = new Thread(job, name);

		thread.setDaemon(true);
		thread.start();
		return thread;
	}

	static void in_long() {
		spin();
	}

	static void in_wide() {
		spin();
	}

	static void in_before() {
		spin();
	}

	static void in_after() {
		spin();
	}

	static void in_main() {
		spin();
	}

	static void kinds() throws Exception {
		System.gc();
		start("cache-refresh-of-the-catalogue", Threads::in_long).join();
		start("计算-𠮷", Threads::in_wide).join();
		start("first", () -> {
			in_before();
			Thread.currentThread().setName("second");
			in_after();
		}).join();
		in_main();
	}

	static void sleeps() {
		try {
			Thread.sleep(milliseconds);
		} catch (InterruptedException e) {
			throw new AssertionError(e);
		}
	}

	static void parks() {
		while (true)
			LockSupport.park();
	}

	static void blocks() {
		synchronized (monitor) {
			sink++;
		}
	}

	static void asleep() throws Exception {
		synchronized (monitor) {
			Thread[] threads = { start("sleeper-with-a-long-name", Threads::sleeps),
				start("parker", Threads::parks), start("blocker", Threads::blocks) };

			for (Thread thread : threads)
				while (thread.getState() == Thread.State.RUNNABLE)
					Thread.sleep(10);
			announce();
			threads[0].join();
		}
	}

	static void paused() {
		start("spinner", () -> {
			while (true)
				sink = stir(sink + 1, 1L << 30);
		});
		for (long end = deadline(); isBefore(end);) {
			sink = stir(sink + 1, 1000000);
			System.gc();
		}
	}

	static void afterParking() {
		LockSupport.parkNanos(1000000);
		spin();
	}

	static void below(int depth) {
		if (depth == 0)
			afterParking();
		else
			below(depth - 1);
	}

	static void mounted() {
		spin();
		below(200);
	}

	static Thread startVirtual(Runnable job) throws Exception {
		return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
			.invoke(null, job);
	}

	static void virtual() throws Exception {
		startVirtual(Threads::mounted).join();
	}

	static long yieldBelow(int depth) {
		if (depth > 0)
			return yieldBelow(depth - 1) + 1;
		Thread.yield();
		return 0;
	}

	static void yielding() throws Exception {
		Thread[] threads = new Thread[50];
		long end = deadline();

		for (int i = 0; i < threads.length; i++)
			threads[i] = startVirtual(() -> {
				while (isBefore(end))
					sink = yieldBelow(12);
			});
		for (Thread thread : threads)
			thread.join();
	}

	static void polling() {
		announce();
		for (long end = deadline(); isBefore(end);)
			sink++;
	}

	public static void main(String[] arguments) throws Exception {
		run(Threads.class, arguments);
	}
}
