// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Jobs JOB MS

import java.util.Arrays;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.zip.Deflater;

public class Jobs extends Work {
	static void heavy() {
		sink = stir(sink + 1, 300000);
	}

	static void light() {
		sink = stir(sink + 1, 100000);
	}

	static void shares() {
		for (long end = deadline(); isBefore(end);) {
			heavy();
			light();
		}
	}

	static void announced() {
		announce();
		shares();
	}

	static long descend(int depth) {
		return depth == 1 ? stir(sink + 1, 500000) : descend(depth - 1) + 1;
	}

	static void deep() {
		for (long end = deadline(); isBefore(end);)
			sink = descend(500);
	}

	static void zlib() {
		byte[] input = new byte[1 << 18];
		Random random = new Random(1);

		for (int i = 0; i < input.length; i++)
			input[i] = (byte) random.nextInt(16);
		compress(input, new byte[2 * input.length]);
	}

	static void compress(byte[] input, byte[] output) {
		for (long end = deadline(); isBefore(end);) {
			Deflater deflater = new Deflater();

			deflater.setInput(input);
			deflater.finish();
			deflater.deflate(output);
			deflater.end();
		}
	}

	static native void down(int depth);

	static void up(int depth) {
		if (depth > 0)
			down(depth - 1);
		else
			sink = stir(sink + 1, 200000);
	}

	static void jni() {
		System.loadLibrary("jobs");
		for (long end = deadline(); isBefore(end);)
			up(2);
	}

	static void deepJni() {
		System.loadLibrary("jobs");
		for (long end = deadline(); isBefore(end);)
			up(300);
	}

	static native void scribble(int seed);

	static void scribbled() {
		System.loadLibrary("jobs");
		int seed = 0;

		for (long end = deadline(); isBefore(end);)
			beneath(8, ++seed);
	}

	static void beneath(int depth, int seed) {
		if (depth == 0)
			scribble(seed);
		else
			beneath(depth - 1, seed);
	}

	// Tiny methods, so that most samples fall in prologues, epilogues, and the stubs between them.
	static long first(LongUnaryOperator[] steps, long value) {
		for (LongUnaryOperator step : steps)
			value = step.applyAsLong(value);
		return value;
	}

	static long second(LongUnaryOperator[] steps, long value) {
		return first(steps, value) + 1;
	}

	static long third(LongUnaryOperator[] steps, long value) {
		return second(steps, value) + 1;
	}

	static void calls() {
		LongUnaryOperator[] steps = { n -> n + 1, n -> n * 3, n -> n ^ 5, n -> n >> 1, n -> -n };

		for (long end = deadline(); isBefore(end);)
			for (int i = 0; i < 1000; i++)
				sink = third(steps, i);
	}

	static final RuntimeException failure = new RuntimeException();

	static long inner(long value) {
		if (value % 4 != 0)
			throw failure;
		return value;
	}

	static long outer(long value) {
		return inner(value) + 1;
	}

	static void exceptions() {
		for (long end = deadline(), i = 0; isBefore(end); i++) {
			try {
				sink = outer(i);
			} catch (RuntimeException e) {
				sink++;
			}
		}
	}

	static void copy(long[] from, long[] to, byte[] bytes) {
		System.arraycopy(from, 0, to, 0, from.length);
		Arrays.fill(bytes, (byte) 1);
		sink += Math.pow(sink % 7 + 1, 1.5) + System.currentTimeMillis();
	}

	static void intrinsics() {
		long[] from = new long[512], to = new long[512];
		byte[] bytes = new byte[512];

		for (long end = deadline(); isBefore(end);)
			for (int i = 0; i < 100; i++)
				copy(from, to, bytes);
	}

	// The loop is compiled while Shape has one subclass. Loading the other makes that code invalid,
	// and the frames of it that are on the stack stay so until they are returned to.
	abstract static class Shape {
		abstract long area();
	}

	static class Square extends Shape {
		long area() {
			return 4;
		}
	}

	static class Circle extends Shape {
		long area() {
			return 3;
		}
	}

	static void invalidate() {
		try {
			Class.forName("Jobs$Circle");
		} catch (ClassNotFoundException e) {
			throw new AssertionError(e);
		}
		spin();
	}

	static Runnable[] hooks = { () -> sink++, () -> sink--, () -> sink += 2, Jobs::invalidate };

	static long measure(Shape shape, int hook) {
		long area = shape.area();

		hooks[hook].run();
		return area + shape.area();
	}

	static void deoptimized() {
		Shape shape = new Square();

		for (int i = 0; i < 300000; i++)
			measure(shape, i % 3);
		measure(shape, 3);
	}

	static void größe_計算_𠮷() {
		spin();
	}

	static void unicode() {
		größe_計算_𠮷();
	}

	static void garbage() {
		Object[] kept = new Object[200000];
		int next = 0;

		for (long end = deadline(); isBefore(end);) {
			for (int i = 0; i < 1000000; i++)
				kept[next++ % kept.length] = new long[4];
			System.gc();
		}
	}

	public static void main(String[] arguments) throws Exception {
		run(Jobs.class, arguments);
	}
}
