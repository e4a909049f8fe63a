#include "core/data/formats/surrogates.h"

#include <glib.h>
#include <string.h>

#define HALF_MASK 0xfc00
#define HIGH_HALF 0xd800
#define LOW_HALF 0xdc00

/* False if the byte breaks a pair. */
static bool step(SurrogateScan *scan, char byte)
{
    if (scan->length < strlen("\\u")) {
        bool goes_on = byte == "\\u"[scan->length];
        scan->length = goes_on ? scan->length + 1 : 0;
        scan->code = 0;
        return goes_on || !scan->low_is_due;
    }
    scan->code = scan->code << 4 | (g_ascii_xdigit_value(byte) & 15);
    if (++scan->length < strlen("\\u0000"))
        return true;
    bool in_order = scan->low_is_due == ((scan->code & HALF_MASK) == LOW_HALF);
    *scan = (SurrogateScan){.low_is_due = (scan->code & HALF_MASK) == HIGH_HALF};
    return in_order;
}

const char *find_lone_surrogate(SurrogateScan *scan, const char *at, const char *end)
{
    for (; at < end; at++) {
        if (!scan->length && !scan->low_is_due)
            at = memchr(at, '\\', end - at);
        if (!at || !step(scan, *at))
            return at;
    }
    return NULL;
}
