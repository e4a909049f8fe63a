/* The ways to name a device after its back end's colon. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static inline bool is_device_number(const char *unit)
{
    return *unit && !unit[strspn(unit, "0123456789")];
}

/* "0000:3b:00.1", or "3b:00.1" in the first domain, as `lspci` prints them. */
static inline bool is_pci_address(const char *unit)
{
    size_t domain = strspn(unit, "0123456789abcdef");
    const char *rest = domain >= 4 && domain <= 8 && unit[domain] == ':' ? unit + domain + 1 : unit;
    int end = 0;
    sscanf(rest, "%*2[0-9a-f]:%*2[0-9a-f].%*1[0-7]%n", &end);
    return end == sizeof "3b:00.1" - 1 && !rest[end];
}
