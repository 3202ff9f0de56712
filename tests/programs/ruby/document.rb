# SPDX-License-Identifier: BSD-2-Clause
# Real work: RDoc makes HTML of the standard library's files, one by one, until the time is used up.
require_relative "workload"
require_bundled "rdoc/rdoc"
require "tmpdir"

Encoding.default_external = Encoding::UTF_8

files = Dir["#{RbConfig::CONFIG["rubylibdir"]}/*.rb"].select { File.size(_1) < 40_000 }
finish = cpu_ms + Float(ARGV.last)
files.each_slice(4).cycle do |some|
  Dir.mktmpdir { RDoc::RDoc.new.document(["--quiet", "--op", "#{_1}/html", *some]) }
  break if cpu_ms > finish
end
