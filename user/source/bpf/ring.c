// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/ring.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <poll.h>

#include "base/io.h"
#include "base/log.h"

#define GROWTH 4
#define MAX_GROWN_SIZE (64 * MiB)

static int take_record(void *context, void *record, size_t size)
{
	struct ring *ring = context;

	ring->nr_bytes += size;
	return ring->take(ring->context, record, size);
}

bool ring_init(struct ring *ring)
{
	ring->fd = fcntl(ring->program->ring_fd, F_DUPFD_CLOEXEC, 0);
	ring->buffer = ring_buffer__new(ring->fd, take_record, ring, NULL);
	return ring->buffer;
}

void ring_deinit(struct ring *ring)
{
	ring_buffer__free(ring->buffer);
	close_fd(&ring->fd);
}

bool ring_read(struct ring *ring)
{
	ring->nr_bytes = 0;
	ring_buffer__consume(ring->buffer);
	/* A record that is still being written hides those behind it. */
	return !poll(&(struct pollfd){ .fd = ring->fd, .events = POLLIN }, 1, 0);
}

bool ring_grow_if_tight(struct ring *ring)
{
	u32 *size = &ring->program->globals->ring_size;
	struct ring_buffer *buffer;
	int fd __close = -1;

	if (ring->nr_bytes <= *size / 2 || *size > MAX_GROWN_SIZE / GROWTH)
		return false;
	fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, "ring", 0, 0, *size * GROWTH, NULL);
	buffer = fd < 0 ? NULL : ring_buffer__new(fd, take_record, ring, NULL);
	/* The update returns once no program can still be writing to the old ring. */
	if (!buffer ||
	    bpf_map_update_elem(ring->program->grown_ring_fd, &(u32){ 0 }, &fd, BPF_ANY)) {
		ring_buffer__free(buffer);
		return false;
	}
	__atomic_store_n(size, *size * GROWTH, __ATOMIC_RELAXED);
	while (!ring_read(ring))
		;
	ring_deinit(ring);
	ring->buffer = buffer;
	ring->fd = take_fd(&fd);
	ring->nr_bytes = 0;
	log_debug("the buffer for samples has grown to %llu MiB", *size / MiB);
	return true;
}
