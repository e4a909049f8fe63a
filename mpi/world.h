/* The only file that knows MPI. Any error in it ends every process. */
#pragma once

#include "core/solver/qr/group.h"

/* All the processes that the launcher started. */
Group world_join(void);
/* How many of them are on this host. */
unsigned world_neighbours(void);
void world_leave(void);
/* Ends them all. */
_Noreturn void world_abort(void);
