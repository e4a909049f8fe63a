#include "mpi/world.h"

#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

static void sum(double *values, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void broadcast(double *values, size_t count)
{
    MPI_Bcast(values, (int)count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void gather(const double *own, size_t count, double *all)
{
    MPI_Gather(own, (int)count, MPI_DOUBLE, all, (int)count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void scatter(const double *all, size_t count, double *own)
{
    MPI_Scatter(all, (int)count, MPI_DOUBLE, own, (int)count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

Group world_join(void)
{
    static const Transport TRANSPORT = {sum, broadcast, gather, scatter};
    /* A launcher that is killed outright cannot end its processes. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int threading, self, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &self);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return (Group){.self = self, .size = size, .transport = &TRANSPORT};
}

Neighbours world_neighbours(void)
{
    MPI_Comm host;
    int self, size;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &self);
    MPI_Comm_size(host, &size);
    MPI_Comm_free(&host);
    return (Neighbours){self, size};
}

void world_leave(void)
{
    MPI_Finalize();
}

void world_abort(void)
{
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _Exit(EXIT_FAILURE);
}
