#include "core/program/disk.h"

#include <glib.h>
#include <sys/statvfs.h>

#define MAX_FLOOR_BYTES (UINT64_C(1) << 30)

uint64_t disk_room(int file, double share_of_floor)
{
    struct statvfs disk;
    if (fstatvfs(file, &disk) < 0)
        return 0;
    uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize;
    uint64_t floor = MIN((uint64_t)disk.f_blocks * disk.f_frsize / 10, MAX_FLOOR_BYTES);
    uint64_t kept = share_of_floor * floor;
    return available - MIN(kept, available);
}
