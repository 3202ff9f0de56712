# SPDX-License-Identifier: BSD-2-Clause
# Strings, hashes, and blocks called from C.
50.times do |turn|
  text = (1..20_000).map { |i| "word#{(i * 7919 + turn) % 5003}" }.join(" ")
  text.scan(/\w+/).group_by(&:itself).sort_by { |word, all| [-all.size, word] }
end
