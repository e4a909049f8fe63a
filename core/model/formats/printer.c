#include "core/model/formats/printer.h"

#include <stdio_ext.h>

#define BUFFER_BYTES (32 << 10)

typedef struct {
    const Sink *sink;
    Fault *fault;
    bool failed;
} Outlet;

static ssize_t pass_on(void *cookie, const char *bytes, size_t size)
{
    Outlet *outlet = cookie;
    outlet->failed = outlet->failed || !sink_write(outlet->sink, bytes, size, outlet->fault);
    return outlet->failed ? 0 : (ssize_t)size;
}

bool print_to_sink(Printer *print, const void *subject, const Sink *sink, Fault *fault)
{
    Outlet outlet = {sink, fault, false};
    FILE *out = fopencookie(&outlet, "w", (cookie_io_functions_t){.write = pass_on});
    if (!out)
        return fault_no_memory(fault);
    char buffer[BUFFER_BYTES];
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    __fsetlocking(out, FSETLOCKING_BYCALLER);
    print(out, subject);
    fclose(out);
    return !outlet.failed;
}
