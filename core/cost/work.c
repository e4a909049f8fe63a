#include "core/cost/work.h"

#include "core/cost/members.h"

/* What a kernel value costs beyond its inner product, in multiply-adds. */
#define KERNEL_OVERHEAD 16

static const Member MEMBERS[] = {
    MEMBER(JobWork, kernel_values),  MEMBER(JobWork, columns),
    MEMBER(JobWork, nonzeros),       MEMBER(JobWork, int16_share),
    MEMBER(JobWork, products),       MEMBER(JobWork, calls),
    MEMBER(JobWork, loaded),         MEMBER(JobWork, serial_steps),
    MEMBER(JobWork, parallel_steps), {0},
};

JobWork job_work_times(JobWork work, double factor)
{
    work.kernel_values *= factor;
    work.products *= factor;
    work.calls *= factor;
    work.serial_steps *= factor;
    work.parallel_steps *= factor;
    return work;
}

double job_work_multiply_adds(const JobWork *work)
{
    return work->kernel_values * (work->nonzeros + KERNEL_OVERHEAD) + work->products +
           work->serial_steps + work->parallel_steps;
}

json_t *job_work_json(const JobWork *work)
{
    return members_json(MEMBERS, work);
}

JobWork job_work_parse(const json_t *json)
{
    JobWork work;
    members_parse(MEMBERS, json, &work);
    return work;
}
