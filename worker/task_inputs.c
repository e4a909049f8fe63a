#include "worker/task_inputs.h"

#include "core/base/memory.h"
#include "core/data/files.h"
#include "core/wire/message.h"
#include "worker/executor.h"

GBytes *task_input(const json_t *task, const char *role, Fault *fault)
{
    const json_t *place = json_object_get(json_object_get(task, "fetched"), role);
    size_t size = json_count(place, "size");
    g_autofree char *copy = TRY_ARRAY(char, size, fault);
    if (!copy)
        return NULL;
    if (read_at(EXECUTOR_MODEL_FILE, copy, size, json_count(place, "start")))
        return g_bytes_new_take(g_steal_pointer(&copy), size);
    fault_errno(fault, "cannot read the task's %s input", role);
    return NULL;
}

static void free_model(void *model)
{
    model_free(model);
}

GPtrArray *task_lend_models(const json_t *task, JobSpec *spec, Fault *fault)
{
    const struct {
        const char *role;
        const Model **lent;
    } inputs[] = {
        {"model", &spec->opened_model},
        {"live_model", &spec->live_model},
        {"warm_start", &spec->warm_model},
    };
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func(free_model);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        if (!json_text(task, inputs[i].role))
            continue;
        g_autoptr(GBytes) bytes = task_input(task, inputs[i].role, fault);
        Model *model = bytes ? model_open(bytes, fault) : NULL;
        if (!model)
            return NULL;
        /* An imported model's could be anything, and the audit reads only a sample of them. */
        if (!json_count(task, "trusts_sums"))
            model->sums = NULL;
        g_ptr_array_add(models, model);
        *inputs[i].lent = model;
    }
    return g_steal_pointer(&models);
}
