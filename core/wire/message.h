/* The messages between server and workers: see schema/worker-protocol.md. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <string.h>

#include "core/base/fault.h"

#define WIRE_VERSION 1
#define WIRE_KEY_LENGTH 40
#define WIRE_WINDOW_BYTES (4 * WIRE_CHUNK_BYTES)
#define WIRE_CHUNK_BYTES (1 << 20)
#define WIRE_MAX_BYTES (256 << 20) /* a result lists every class pair */

typedef struct {
    json_t *header;
    const char *type;
    const char *lease;   /* or NULL */
    const void *payload; /* within the bytes that were decoded */
    size_t payload_size;
} WireMessage;

/* All of a message but its payload, which follows directly. */
GString *wire_encode(const json_t *header);

/* Fails with ERR_PROTOCOL_VERSION or ERR_BAD_MESSAGE. */
MUST_CHECK bool wire_decode(const void *bytes, size_t size, WireMessage *message, Fault *fault);
void wire_message_clear(WireMessage *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WireMessage, wire_message_clear)

/* json_unpack(), failing as "bad_message". Strings and values are borrowed from `json`. */
MUST_CHECK bool wire_unpack(json_t *json, Fault *fault, const char *format, ...);

/* Whether the text has the shape of a CURVE key in Z85. */
static inline bool wire_is_key(const char *text)
{
    return text && strlen(text) == WIRE_KEY_LENGTH;
}

/* A member's text, or NULL if it is not a string. */
static inline const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* A member that is a whole number and not negative, or 0 if it is absent. */
static inline uint64_t json_count(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

/* A member that is a number, or 0 if it is absent. */
static inline double json_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}
