#include "accel/gpu/batch.h"

static bool go_together(const Request *one, const Request *other)
{
    return one->service == other->service &&
           one->problem->data->precision == other->problem->data->precision;
}

static Request *take_requests_like(AccelDevice *device, const Request *example)
{
    Request *taken = NULL;
    for (Request **link = &device->waiting; *link;) {
        Request *request = *link;
        if (go_together(request, example)) {
            *link = request->next;
            request->next = taken;
            taken = request;
        } else {
            link = &request->next;
        }
    }
    return taken;
}

static void serve_like(AccelDevice *device, const Request *example)
{
    Request *requests = take_requests_like(device, example);
    AccelError error;
    bool succeeded = example->service(requests, &error);
    for (Request *request = requests; request; request = request->next) {
        request->served = true;
        request->succeeded = succeeded;
        if (!succeeded) {
            *request->error = error;
            pile_clear(&request->problem->data->patches);
        }
    }
}

static void serve_if_all_wait(AccelDevice *device)
{
    size_t waiting = 0;
    const Request *urgent = NULL;
    for (const Request *request = device->waiting; request; request = request->next, waiting++)
        urgent = request->urgent ? request : urgent;
    if (waiting < device->members)
        return;
    if (urgent)
        serve_like(device, urgent);
    while (!urgent && device->waiting)
        serve_like(device, device->waiting);
    pthread_cond_broadcast(&device->served);
}

void batch_join(AccelDevice *device)
{
    device->members++;
}

void batch_leave(AccelDevice *device)
{
    device->members--;
    serve_if_all_wait(device);
}

bool batch_submit(Request *request, AccelError *error)
{
    AccelDevice *device = request->problem->data->device;
    request->error = error;
    request->next = device->waiting;
    device->waiting = request;
    serve_if_all_wait(device);
    while (!request->served)
        pthread_cond_wait(&device->served, &device->lock);
    return request->succeeded;
}

bool batch_compute(const Request *requests, Buffer values, AccelError *error)
{
    for (const Request *request = requests; request; request = request->next)
        if (!data_compute(request->problem->data, values, error))
            return false;
    return true;
}
