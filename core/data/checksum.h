#pragma once

#include <stddef.h>
#include <stdint.h>

/* What crc64_ecma_refl() gives, from up to so many threads. */
uint64_t crc64_on_threads(const void *bytes, size_t size, unsigned threads);
