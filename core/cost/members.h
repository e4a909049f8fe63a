/* JSON for a struct of doubles, none of which is negative. A member that is left out is 0. */
#pragma once

#include <jansson.h>
#include <math.h>
#include <stddef.h>

/* Far above any real amount, and low enough that products of a few stay finite. */
#define LARGEST_MEMBER 1e40

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;
    size_t offset;
} Member;

// clang-format off
#define MEMBER(type, name) {#name, offsetof(type, name)}
// clang-format on

static inline json_t *members_json(const Member *member, const void *object)
{
    json_t *json = json_object();
    for (; member->name; member++) {
        double value = *(const double *)((const char *)object + member->offset);
        if (value > 0)
            json_object_set_new(json, member->name, json_real(fmin(value, LARGEST_MEMBER)));
    }
    return json;
}

static inline void members_parse(const Member *member, const json_t *json, void *object)
{
    for (; member->name; member++) {
        double value = json_number_value(json_object_get(json, member->name));
        *(double *)((char *)object + member->offset) = fmin(fmax(value, 0), LARGEST_MEMBER);
    }
}
