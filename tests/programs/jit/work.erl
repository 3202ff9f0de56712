%% SPDX-License-Identifier: BSD-2-Clause
%% A process that works for some milliseconds: in its own code, in a built-in, and in the collector.
-module(work).
-export([main/1]).

fibonacci(N) when N < 2 -> N;
fibonacci(N) -> fibonacci(N - 1) + fibonacci(N - 2).

encode(0) -> 0;
encode(N) -> byte_size(term_to_binary(lists:seq(1, 2000))) + encode(N - 1).

repeat(End) ->
    fibonacci(24) + encode(20),
    case statistics(runtime) of
        {Now, _} when Now < End -> repeat(End);
        _ -> ok
    end.

main([Ms]) ->
    {Start, _} = statistics(runtime),
    ok = repeat(Start + list_to_integer(Ms)),
    halt().
