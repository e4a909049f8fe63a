#include "core/run/anomalies.h"

#include "core/run/classes.h"

size_t find_anomalies(const JobSpec *spec, const Dataset *dataset)
{
    size_t count = dataset->class_count;
    g_autofree double *value = g_new(double, count);
    g_autofree const char **name = dataset->label_names ? g_new(const char *, count) : NULL;
    for (size_t c = 0; c < count; c++) {
        value[c] = dataset->classes[c].label;
        if (name)
            name[c] = dataset->label_names[(size_t)value[c]];
    }
    return find_given_label(&(Labels){count, value, .name = name}, &spec->positive);
}

double anomaly_label(const JobSpec *spec, const Dataset *dataset)
{
    size_t place = job_names_anomalies(spec) ? find_anomalies(spec, dataset) : dataset->class_count;
    return place < dataset->class_count ? dataset->classes[place].label : NAN;
}

void mark_anomalies(const JobSpec *spec, const Dataset *test, ScoredRow *rows, size_t count)
{
    double anomaly = anomaly_label(spec, test);
    for (size_t i = 0; i < count; i++)
        rows[i].truth = test->y[rows[i].row] == anomaly;
}
