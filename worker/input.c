#include "worker/input.h"

#include <unistd.h>

#include "core/data/append.h"

static bool advise_upload(Fault *fault)
{
    return fault->error == ERR_DATASET_CORRUPT &&
           fault_advise(fault, "Upload the same data again, which replaces the file.");
}

bool input_open(Input *input, const char *folder, const char *name, const DatasetOptions *joining,
                Fault *fault)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat file = {0};
    stat(path, &file); /* dataset_open() reports a missing file */
    g_autoptr(Dataset) dataset = dataset_open(path, fault);
    if (!dataset)
        return advise_upload(fault);
    if (!g_str_has_prefix(name, dataset->sha256)) {
        fault_set(fault, ERR_DATASET_CORRUPT, "the file holds another dataset");
        return advise_upload(fault);
    }
    Dataset *rows =
        dataset->is_outline ? dataset_join(path, joining, fault) : g_steal_pointer(&dataset);
    if (!rows)
        return advise_upload(fault);
    *input = (Input){rows, g_steal_pointer(&path), file};
    return true;
}

void input_close(Input *input)
{
    dataset_free(input->dataset);
    g_free(input->path);
    *input = (Input){0};
}

bool input_is(const Input *input, const char *name)
{
    if (!name || !input->path)
        return !name && !input->path;
    struct stat now;
    return g_str_equal(strrchr(input->path, '/') + 1, name) && stat(input->path, &now) == 0 &&
           now.st_ino == input->file.st_ino && now.st_size == input->file.st_size;
}

bool input_is_deleted(const Input *input)
{
    return input->path && access(input->path, F_OK) < 0;
}

bool input_verify(const Input *input, unsigned threads, Fault *fault)
{
    return !input->dataset || dataset_verify_on_threads(input->dataset, threads, fault) ||
           advise_upload(fault);
}
