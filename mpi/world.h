/* The only file that knows MPI. Any error in it ends every process. */
#pragma once

#include "core/solver/qr/group.h"

/* All the processes that the launcher started. */
Group world_join(void);

/* Those of them that are on this host, numbered from 0. */
typedef struct {
    unsigned self;
    unsigned count;
} Neighbours;

Neighbours world_neighbours(void);
void world_leave(void);
/* Ends them all. */
_Noreturn void world_abort(void);
