/* How the simulator gives up on a call of the driver. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

extern jmp_buf trap_exit;
extern char trap_message[256];

/* Jumps to trap_exit. */
__attribute__((format(printf, 1, 2))) _Noreturn void trap(const char *format, ...);

/* realloc() for `count` items, or a trap. */
void *resized(void *items, size_t count, size_t size);
