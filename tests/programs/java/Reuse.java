// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Reuse all MS
//
// Loads copies of one class under the names PluginA to PluginD, runs each until it is compiled, and
// has it unloaded. The next takes its place in metaspace and in the code cache. PluginA is only
// ever called from runA(), and so on.

import java.io.DataInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

public class Reuse extends Work {
	static class Loader extends ClassLoader {
		Class<?> define(byte[] bytes) {
			return defineClass(null, bytes, 0, bytes.length);
		}
	}

	static Runnable load(char letter) throws Exception {
		InputStream stream = Reuse.class.getResourceAsStream("Plugin_.class");
		byte[] bytes = new byte[stream.available()];

		new DataInputStream(stream).readFully(bytes);
		bytes = new String(bytes, StandardCharsets.ISO_8859_1).replace("Plugin_", "Plugin" + letter)
			.getBytes(StandardCharsets.ISO_8859_1);
		System.gc();
		return (Runnable) new Loader().define(bytes).getConstructor().newInstance();
	}

	static void runA() throws Exception {
		load('A').run();
	}

	static void runB() throws Exception {
		load('B').run();
	}

	static void runC() throws Exception {
		load('C').run();
	}

	static void runD() throws Exception {
		load('D').run();
	}

	public static void main(String[] arguments) throws Exception {
		milliseconds = Long.parseLong(arguments[1]);
		for (long end = deadline(); isBefore(end);) {
			runA();
			runB();
			runC();
			runD();
		}
	}
}
