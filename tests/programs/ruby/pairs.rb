# SPDX-License-Identifier: BSD-2-Clause
# Usage: pairs.rb run MILLISECONDS | pairs.rb trace
#
# Runs the standard library's work, or prints each "CALLER;CALLEE" that TracePoint sees in it.
require_relative "library_work"

# Keeps a stack for each fiber from the events, and spells frames as docs/reference/ruby.md says.
class Tracer
  CALLS = %i[call c_call b_call].freeze
  RETURNS = %i[return c_return b_return].freeze
  # Unless it traces, the VM runs these without a frame, so what they call has their caller.
  OPERATORS = %w[[] []= == != << + - * / % =~].freeze
  EVALS = %w[eval instance_eval class_eval module_eval].freeze
  HIDES_INTERNAL = RUBY_VERSION >= "4"
  # In 3.4, YJIT has these written in Ruby, and backtraces show them as C methods.
  STAND_INS = %w[Array#each Array#map Array#select Integer#downto].freeze
  NAME = Module.instance_method(:name)

  # kind is :ruby, :c or :internal. early has the calls that were made from frames without an event.
  Call = Struct.new(:name, :label, :kind, :scope, :early)

  attr_reader :pairs

  def initialize(root)
    @pairs = Set.new
    @stacks = Hash.new { |stacks, fiber| stacks[fiber] = [Call.new(root)] }.compare_by_identity
    @scopes = Hash.new { |scopes, owner| scopes[owner] = scope_of(owner) }.compare_by_identity
  end

  def hook
    TracePoint.new(*CALLS, *RETURNS) do |point|
      stack = @stacks[Fiber.current]
      next stack.size > 1 && stack.pop if RETURNS.include?(point.event)

      place, above = caller_locations(1, 2)
      call = describe(point, place)
      enter(stack, call, point.event == :c_call ? place : above) if call
      stack << (call || stack.last)
    end
  end

  private

  # site is where the call is made from.
  def enter(stack, call, site)
    top = stack.last

    callers_of(stack).each { @pairs << [_1.name, call.name] }
    # Up to 3.3 a clause has a frame, though no call enters it.
    %w[rescue ensure].each { @pairs << [call.name, "#{_1} in #{call.name}"] } if call.kind == :ruby
    between = frame_without_event(stack, site)
    @pairs << [top.name, between] << [between, call.name] if between
    # A method's default arguments are worked out in its frame, but before its event.
    top.early&.delete(call.label)&.each { @pairs << [call.name, _1] } if call.kind != :c
    ((top.early ||= {})[site.base_label] ||= []) << call.name if site && site.base_label != top.label
  end

  # From 4.0, a backtrace leaves out what an internal method calls, up to the next Ruby frame.
  def callers_of(stack)
    callers = stack.last(stack.last.kind == :c && OPERATORS.include?(stack.last.label) ? 2 : 1)
    return callers unless HIDES_INTERNAL

    callers + stack.reverse.take_while { _1.kind != :ruby }.select { _1.kind == :internal }
  end

  # No event marks the start of evaluated code, or of a rescue or ensure clause.
  def frame_without_event(stack, site)
    top = stack.last
    clause = site&.label&.[](/\A(rescue|ensure) in /)
    return "#{clause}#{top.name}" if clause
    return unless site && top.kind == :c && EVALS.include?(top.label)

    scope = stack.reverse.find { _1.label == site.base_label }&.scope
    "#{site.label[/\Ablock .*?in /]}#{scope}#{site.base_label} (#{site.path})"
  end

  def scope_of(owner)
    return NAME.bind_call(owner)&.+("#") unless owner.singleton_class?

    attached = ObjectSpace.each_object(Module).find { _1.singleton_class.equal?(owner) }
    attached && NAME.bind_call(attached)&.+(".")
  end

  # A method that define_method has made has two events for one frame, and nil for the first.
  def describe(point, place)
    scope = point.defined_class && @scopes[point.defined_class]
    return Call.new("#{scope}#{point.method_id}", point.method_id.name, :c) if point.event == :c_call

    is_here = place&.path == point.path
    return if point.event == :call && is_here && place.label.start_with?("block ")

    prefix = point.event == :call ? "" : (is_here && place.label[/\Ablock .*?in /]) || "block in "
    label = point.event == :call || !is_here ? point.method_id.to_s : place.base_label
    scope = nil if label.match?(/\A<[a-z]|singleton class/)
    name = "#{prefix}#{scope}#{label}"
    passes_for_c = point.path.start_with?("<internal:") && (HIDES_INTERNAL || STAND_INS.include?(name))
    return Call.new(name, label, :internal) if passes_for_c

    Call.new("#{name} (#{point.path})", label, :ruby, scope)
  end
end

def measured = work

# The first round loads files and fills caches.
work
if ARGV.first == "trace"
  tracer = Tracer.new("<main> (#{__FILE__})")
  hook = tracer.hook
  hook.enable
  measured
  hook.disable
  tracer.pairs.each { puts _1.join(";") }
else
  finish = cpu_ms + Float(ARGV.last)
  measured while cpu_ms < finish
end
