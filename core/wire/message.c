#include "core/wire/message.h"

#include <string.h>

/* Little-endian. Every version of the protocol starts with `version`. */
typedef struct {
    uint32_t version;
    uint32_t header_size;
} Prefix;

static int append(const char *text, size_t size, void *encoded)
{
    g_string_append_len(encoded, text, (gssize)size);
    return 0;
}

GString *wire_encode(const json_t *header)
{
    GString *encoded = g_string_set_size(g_string_new(NULL), sizeof(Prefix));
    json_dump_callback(header, append, encoded, JSON_COMPACT);
    Prefix prefix = {GUINT32_TO_LE(WIRE_VERSION), GUINT32_TO_LE(encoded->len - sizeof prefix)};
    memcpy(encoded->str, &prefix, sizeof prefix);
    return encoded;
}

static bool bad_message(Fault *fault, const char *cause)
{
    return fault_set(fault, ERR_BAD_MESSAGE, "bad message: %s", cause);
}

bool wire_decode(const void *bytes, size_t size, WireMessage *message, Fault *fault)
{
    *message = (WireMessage){0};
    Prefix prefix;
    if (size < sizeof prefix)
        return bad_message(fault, "too short");
    memcpy(&prefix, bytes, sizeof prefix);
    if (GUINT32_FROM_LE(prefix.version) != WIRE_VERSION)
        return fault_set(fault, ERR_PROTOCOL_VERSION, "the peer speaks protocol version %u, not %u",
                         GUINT32_FROM_LE(prefix.version), WIRE_VERSION);

    const char *text = (const char *)bytes + sizeof prefix;
    size_t header_size = GUINT32_FROM_LE(prefix.header_size);
    if (header_size > size - sizeof prefix)
        return bad_message(fault, "the header is cut off");
    json_error_t error;
    json_auto_t *header = json_loadb(text, header_size, JSON_REJECT_DUPLICATES, &error);
    if (!header)
        return bad_message(fault, error.text);
    if (!json_text(header, "type"))
        return bad_message(fault, "it has no type");

    *message = (WireMessage){
        .header = json_incref(header),
        .type = json_text(header, "type"),
        .lease = json_text(header, "lease"),
        .payload = text + header_size,
        .payload_size = size - sizeof prefix - header_size,
    };
    return true;
}

void wire_message_clear(WireMessage *message)
{
    json_decref(message->header);
    *message = (WireMessage){0};
}

bool wire_unpack(json_t *json, Fault *fault, const char *format, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex(json, &error, 0, format, arguments);
    va_end(arguments);
    return status == 0 || bad_message(fault, error.text);
}
