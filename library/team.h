/* The threads behind the core's OpenMP regions, in place of libgomp's.
 *
 * libgomp cannot be a guest in another program. It ends the process if it cannot start a thread,
 * hangs in the child of a fork(), and spins for milliseconds unless the program's environment
 * says otherwise. Here each calling thread has a team of its own, which starts with the first
 * region that needs it, and makes do with the threads that it gets. */
#pragma once

/* Ends the calling thread's team, if it has one. */
void team_disband(void);
