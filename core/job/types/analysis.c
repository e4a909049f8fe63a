#include "core/job/types/analysis.h"

#include "core/job/refusal.h"

bool analysis_check(JobSpec *spec, Fault *fault)
{
    const char *type = job_type_name(spec);
    if (spec->precision == PRECISION_FLOAT32)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "precision", NULL,
                          "a %s job works only in float64", type);
    return backend_can(spec->backend, ABILITY_ANALYTICS) ||
           job_refuse(fault, ERR_INVALID_PARAMETER, "backend", NULL, "a %s job runs on %s", type,
                      backends_with(ABILITY_ANALYTICS).text);
}

JobNeeds analysis_needs(const JobSpec *spec, double memory_bytes, JobWork work)
{
    return (JobNeeds){spec->backend, .float64 = true, .analytics = true,
                      .memory_bytes = memory_bytes, .work = work};
}

bool analysis_output(const JobRun *run, GString *csv, Fault *fault)
{
    g_autoptr(GString) owned = csv;
    return sink_write(&run->task->output, owned->str, owned->len, fault);
}

void figures_to_json(const Figure *figures, size_t count, json_t *object)
{
    for (size_t f = 0; f < count; f++)
        json_object_set_new(object, figures[f].name, number_json(figures[f].value));
}

void figures_to_heading(const Figure *figures, size_t count, GString *csv)
{
    for (size_t f = 0; f < count; f++)
        g_string_append_printf(csv, ",%s", figures[f].name);
    g_string_append_c(csv, '\n');
}

void figures_to_row(const Figure *figures, size_t count, GString *csv)
{
    for (size_t f = 0; f < count; f++) {
        g_string_append_c(csv, ',');
        if (isfinite(figures[f].value))
            g_string_append(csv, number_text(figures[f].value).text);
    }
    g_string_append_c(csv, '\n');
}
