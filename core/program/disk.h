#pragma once

#include <stdint.h>

/* The bytes that are free on the file's disk above a share of the floor, or 0 if that cannot be
 * told. The floor is left to other programs: a tenth of the disk, or 1 GiB if that is less. */
uint64_t disk_room(int file, double share_of_floor);
