#include "core/solver/qr/group.h"

#include <glib.h>
#include <math.h>
#include <omp.h>
#include <string.h>

static void account(Group *group, size_t sent, double began_s)
{
    group->bytes_sent += sent * sizeof(double);
    group->seconds += omp_get_wtime() - began_s;
}

void group_sum(Group *group, double *values, size_t count)
{
    if (group->size == 1)
        return;
    double began_s = omp_get_wtime();
    group->transport->sum(values, count);
    account(group, count, began_s);
}

void group_broadcast(Group *group, double *values, size_t count)
{
    if (group->size == 1)
        return;
    double began_s = omp_get_wtime();
    group->transport->broadcast(values, count);
    account(group, group_leads(group) ? count * (group->size - 1) : 0, began_s);
}

void group_gather(Group *group, const double *own, size_t count, double *all)
{
    double began_s = omp_get_wtime();
    group->transport->gather(own, count, all);
    account(group, group_leads(group) ? 0 : count, began_s);
}

void group_scatter(Group *group, const double *all, size_t count, double *own)
{
    double began_s = omp_get_wtime();
    group->transport->scatter(all, count, own);
    account(group, group_leads(group) ? count * (group->size - 1) : 0, began_s);
}

double *group_share(Group *group, const double *own, size_t count)
{
    double *all = g_new0(double, group->size *count);
    memcpy(all + group->self * count, own, count * sizeof *own);
    group_sum(group, all, group->size * count);
    return all;
}

double group_max(Group *group, double value)
{
    g_autofree double *all = group_share(group, &value, 1);
    for (unsigned process = 0; process < group->size; process++)
        value = fmax(value, all[process]);
    return value;
}
