#pragma once

#include <stddef.h>
#include <stdint.h>

/* What lzma_crc64() gives, but sooner. */
uint64_t crc64(const void *bytes, size_t size, uint64_t crc);
/* The same from a `crc` of 0, on up to so many threads. */
uint64_t crc64_on_threads(const void *bytes, size_t size, unsigned threads);
