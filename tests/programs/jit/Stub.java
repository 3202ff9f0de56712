// SPDX-License-Identifier: BSD-2-Clause
// java Stub LIBRARY MS: calls the generated code of stub.c, just below Java's last frame.

public class Stub {
	static native void work();

	public static void main(String[] arguments) {
		System.load(arguments[0]);
		for (long end = System.nanoTime() + Long.parseLong(arguments[1]) * 1000000; System.nanoTime() < end;)
			work();
	}
}
