#include "server/api/api.h"

#define MAX_DEADLINE_S 1e7

bool workers_list(Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    Page page;
    return read_page(request, &page, fault) &&
           reply_json(request, MHD_HTTP_OK, queue_workers(api->queue, &account, page));
}

bool workers_get(Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    return reply_json(request, MHD_HTTP_OK, queue_worker(api->queue, &account, request->id, fault));
}

static bool order(Api *api, Request *request, json_t *message, Fault *fault)
{
    return queue_order_worker(api->queue, request->id, message, fault) && reply_nothing(request);
}

bool workers_delete(Api *api, Request *request, Fault *fault)
{
    return order(api, request, json_pack("{s:s}", "type", "stop"), fault);
}

bool workers_drain(Api *api, Request *request, Fault *fault)
{
    if (request->body.size > 0)
        return query_refuse(fault, "deadline", "in the query, not in a body");
    double deadline_s = MAX_DEADLINE_S;
    return query_number(request, "deadline", MAX_DEADLINE_S, &deadline_s, fault) &&
           order(api, request, json_pack("{s:s, s:f}", "type", "drain", "deadline_s", deadline_s),
                 fault);
}

bool workers_resume(Api *api, Request *request, Fault *fault)
{
    return order(api, request, json_pack("{s:s}", "type", "resume"), fault);
}
