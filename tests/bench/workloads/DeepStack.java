// SPDX-License-Identifier: BSD-2-Clause
// Usage: java DeepStack MILLISECONDS
//
// Spins under 30 distinct methods, and prints its turns a second. The chain is called again and
// again, so that the JVM compiles it as it would a server's hot path.

public class DeepStack {
	static volatile long sink;

	static long frame_01(long turns) { return frame_02(turns) + 1; }
	static long frame_02(long turns) { return frame_03(turns) + 2; }
	static long frame_03(long turns) { return frame_04(turns) + 3; }
	static long frame_04(long turns) { return frame_05(turns) + 4; }
	static long frame_05(long turns) { return frame_06(turns) + 5; }
	static long frame_06(long turns) { return frame_07(turns) + 6; }
	static long frame_07(long turns) { return frame_08(turns) + 7; }
	static long frame_08(long turns) { return frame_09(turns) + 8; }
	static long frame_09(long turns) { return frame_10(turns) + 9; }
	static long frame_10(long turns) { return frame_11(turns) + 10; }
	static long frame_11(long turns) { return frame_12(turns) + 11; }
	static long frame_12(long turns) { return frame_13(turns) + 12; }
	static long frame_13(long turns) { return frame_14(turns) + 13; }
	static long frame_14(long turns) { return frame_15(turns) + 14; }
	static long frame_15(long turns) { return frame_16(turns) + 15; }
	static long frame_16(long turns) { return frame_17(turns) + 16; }
	static long frame_17(long turns) { return frame_18(turns) + 17; }
	static long frame_18(long turns) { return frame_19(turns) + 18; }
	static long frame_19(long turns) { return frame_20(turns) + 19; }
	static long frame_20(long turns) { return frame_21(turns) + 20; }
	static long frame_21(long turns) { return frame_22(turns) + 21; }
	static long frame_22(long turns) { return frame_23(turns) + 22; }
	static long frame_23(long turns) { return frame_24(turns) + 23; }
	static long frame_24(long turns) { return frame_25(turns) + 24; }
	static long frame_25(long turns) { return frame_26(turns) + 25; }
	static long frame_26(long turns) { return frame_27(turns) + 26; }
	static long frame_27(long turns) { return frame_28(turns) + 27; }
	static long frame_28(long turns) { return frame_29(turns) + 28; }
	static long frame_29(long turns) { return frame_30(turns) + 29; }

	static long frame_30(long turns) {
		long value = sink + 1;

		for (long i = 0; i < turns; i++)
			value = value * 6364136223846793005L + (value >>> 29);
		return value;
	}

	public static void main(String[] arguments) {
		long rate = 0;

		for (long length : new long[] { 400, Long.parseLong(arguments[0]) }) {
			long start = System.nanoTime(), turns = 0;

			for (; System.nanoTime() < start + length * 1000000; turns++)
				sink = frame_01(20000);
			rate = turns * 1000000000 / (System.nanoTime() - start);
		}
		System.out.println("turns " + rate);
	}
}
