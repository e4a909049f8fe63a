#include "accel/gpu/working_set.h"

#include <math.h>

static void admit(WorkingSet *set, Entry member, bool *marks)
{
    if (marks[member.place] || set->count == SET)
        return;
    marks[member.place] = true;
    set->members[set->count++] = member;
}

/* The lists take turns, so the head of each gets in: the worst pair is always a member. */
static void admit_violators(WorkingSet *set, const Shortlists *lists, size_t quota, bool *marks)
{
    for (size_t rank = 0; rank < lists->length && set->count < quota; rank++) {
        for (size_t list = 0; list < lists->count; list++) {
            Nominee nominee = lists->nominees[list * lists->length + rank];
            if (nominee.score > -INFINITY)
                admit(set, nominee.entry, marks);
        }
    }
}

/* A set lists its newcomers first, so going through the last set in order keeps the newest. */
void working_set_renew(WorkingSet *set, const Shortlists *lists, bool *marks)
{
    WorkingSet last = *set;
    set->count = 0;
    admit_violators(set, lists, SET / 2, marks);
    for (uint32_t standing = STANDING_FREE; standing < STANDING_INACTIVE; standing++)
        for (size_t m = 0; m < last.count; m++)
            if (last.standing[m] == standing)
                admit(set, last.members[m], marks);
    admit_violators(set, lists, SET, marks);

    for (size_t m = 0; m < set->count; m++)
        marks[set->members[m].place] = false;
}
