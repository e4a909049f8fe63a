#include "server/api/api.h"

bool workers_list(Api *api, Request *request, Fault *fault)
{
    Page page;
    return read_page(request, &page, fault) &&
           reply_json(request, MHD_HTTP_OK, queue_workers(api->queue, page));
}

bool workers_get(Api *api, Request *request, Fault *fault)
{
    return reply_json(request, MHD_HTTP_OK, queue_worker(api->queue, request->id, fault));
}

bool workers_delete(Api *api, Request *request, Fault *fault)
{
    return queue_stop_worker(api->queue, request->id, fault) && reply_nothing(request);
}
