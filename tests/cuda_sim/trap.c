#include "tests/cuda_sim/trap.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

jmp_buf trap_exit;
char trap_message[256];

void trap(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trap_message, sizeof trap_message, format, arguments);
    va_end(arguments);
    longjmp(trap_exit, 1);
}

void *resized(void *items, size_t count, size_t size)
{
    void *moved = reallocarray(items, count ? count : 1, size);
    if (!moved)
        trap("the host is out of memory");
    return moved;
}
