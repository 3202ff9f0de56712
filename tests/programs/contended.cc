// SPDX-License-Identifier: BSD-2-Clause
// contended MS: three readers queue for a mutex that a writer holds while it sleeps.
#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

static std::mutex cache_lock;
static std::atomic<bool> is_over;
static long hits;

__attribute__((noinline)) static void refresh()
{
	std::lock_guard<std::mutex> guard(cache_lock);

	std::this_thread::sleep_for(4ms);
}

__attribute__((noinline)) static void look_up()
{
	std::lock_guard<std::mutex> guard(cache_lock);

	hits++;
}

static void repeat(void (*job)())
{
	while (!is_over) {
		job();
		std::this_thread::sleep_for(300us);
	}
}

int main(int, char **argv)
{
	std::vector<std::thread> threads;

	for (auto job : { refresh, look_up, look_up, look_up })
		threads.emplace_back(repeat, job);
	std::this_thread::sleep_for(std::stoi(argv[1]) * 1ms);
	is_over = true;
	for (auto &thread : threads)
		thread.join();
	return !hits;
}
