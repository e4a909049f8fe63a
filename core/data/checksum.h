#pragma once

#include <stddef.h>
#include <stdint.h>

/* What a piece's crc64_ecma_refl() adds to that of the whole, by XOR, if so many bytes follow. */
uint64_t crc64_followed_by(uint64_t crc, size_t bytes);
