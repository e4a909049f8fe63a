/* A job's output, which is read from the store as fast as the client takes it. */
#include "server/api/api.h"

#include "server/store/contents.h"

typedef struct {
    Content *content;
    Claim chunk; /* for the one that is being sent */
} Output;

static void output_free(void *pointer)
{
    Output *output = pointer;
    g_clear_pointer(&output->content, content_free);
    claim_clear(&output->chunk);
    g_free(output);
}

static GBytes *output_next(void *output, uint64_t offset, Fault *fault)
{
    return content_chunk(((Output *)output)->content, offset, fault);
}

bool jobs_output(Api *api, Request *request, Fault *fault)
{
    g_autoptr(Content) content = store_open_output(api->store, request->id, fault);
    if (!content)
        return false;
    uint64_t size = content_size(content);
    g_auto(Claim) chunk = work_claim(request->work);
    const Pace pace = work_pace(request->work);
    /* Damage that is found now is a proper error. Later it could only cut the download short.
     * reply_stream() reads the first chunk. */
    if (!work_reserve(request->work, &chunk, MIN(size, CONTENT_CHUNK_BYTES), fault) ||
        !content_verify(content, CONTENT_CHUNK_BYTES, &pace, fault))
        return false;
    Output *output = g_new(Output, 1);
    *output = (Output){g_steal_pointer(&content), chunk};
    chunk = (Claim){0};
    return reply_stream(request, "text/csv; charset=utf-8",
                        (Stream){size, output_next, output, output_free}, fault);
}
