/* The one table of back ends. It says what each can do without loading its plug-in, so that the
 * server can refuse a job at submission. */
#pragma once

#include "accel/accel.h"

/* A row of BACKENDS. Only these two rows are known outside the table. */
typedef unsigned Backend;
enum {
    BACKEND_AUTO, /* no back end, but a job's way to accept any */
    BACKEND_HOST,
};

typedef struct {
    const char *name;
    unsigned abilities;
    const char *simulators[2]; /* "sim" for the device NAME:sim */
    bool has_addresses;        /* NAME:BDF names a device by its place on the PCIe bus */
    bool can_lend;             /* its devices to MPI processes: see accel/qr.h */
    const char *stand_in;      /* a simulator that only the tests have, and no message offers */
} BackendRow;

/* A row without a name follows the last. */
extern const BackendRow BACKENDS[];
extern const unsigned BACKEND_COUNT;

static inline bool backend_can(Backend backend, unsigned ability)
{
    return BACKENDS[backend].abilities & ability;
}

/* The back end of a name or a device's id, such as "cuda" or "cuda:1"; else BACKEND_AUTO. */
Backend backend_of(const char *id);
/* Whether the id has the form of a device's. That device need not exist. */
bool is_device_id(const char *id);

typedef struct {
    char text[160];
} BackendList;

/* The back ends that have an ability, as "cpu, cuda or opencl". */
BackendList backends_with(unsigned ability);
/* The forms of devices' ids, as "cpu, xrt:N ...", with " and " or " or " before the last. */
BackendList device_forms(const char *conjunction);
