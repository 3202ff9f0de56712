// SPDX-License-Identifier: BSD-2-Clause
// Usage: java Compile SECONDS FOLDER
//
// Runs javac on generated classes, again and again. That keeps much of the JVM itself busy: class
// loading, both JIT compilers and the garbage collector.

import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

public class Compile {
	static String source(int round) {
		StringBuilder text = new StringBuilder("import java.util.*; class Generated {\n");

		for (int i = 0; i < 50; i++)
			text.append(String.format(
				"long sum%d(Map<String, List<Integer>> map) { return map.values().stream()"
				+ ".flatMap(List::stream).filter(n -> n > %d).count(); }%n", i, round));
		return text.append("}\n").toString();
	}

	public static void main(String[] arguments) throws Exception {
		long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000L;
		Path file = Path.of(arguments[1], "Generated.java");

		for (int round = 0; System.nanoTime() < end; round++) {
			Files.writeString(file, source(round));
			if (ToolProvider.getSystemJavaCompiler().run(null, null, null, file.toString()) != 0)
				System.exit(1);
		}
	}
}
