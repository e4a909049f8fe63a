/* The JSON forms of values that travel in messages and appear in the API. */
#pragma once

#include "core/wire/message.h"

/* A string, with U+FFFD in place of whatever is not UTF-8. */
json_t *json_lenient_string(const char *text);

/* {code, detail}, with advice, line, column and pointer if it has them. */
json_t *fault_json(const Fault *fault);
/* A message of type "failure", and back. */
json_t *wire_failure(const Fault *fault);
MUST_CHECK bool wire_failure_parse(json_t *header, Fault *failure, Fault *fault);

/* {code, message}: why a job waits. */
json_t *waiting_json(WaitingCode code, const char *message);
bool waiting_is(const json_t *waiting, WaitingCode code);

typedef struct {
    char backend[16];
    AccelInfo info;
} Device;

/* The back end is the part of the device's id before any colon. */
json_t *device_json(const AccelInfo *info);
MUST_CHECK bool device_parse(json_t *json, Device *device, Fault *fault);
