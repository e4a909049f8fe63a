/* Dates as people and programs write them. A date's value is its seconds since 1970 in UTC. One
 * without a zone is taken to be in UTC, and a time of day alone to be on the first day of 1970. */
#pragma once

#include <stdbool.h>

#define DAY_SECONDS 86400

typedef enum {
    ORDER_UNKNOWN,
    ORDER_DMY,
    ORDER_MDY,
    ORDER_YMD,
    ORDER_COUNT,
} DateOrder;

/* What a text means in each order, or NaN. One such as 2024-01-05 or "5 Jan 2024" means the same in
 * all of them, and no other text has a meaning in ORDER_UNKNOWN. */
typedef struct {
    double seconds[ORDER_COUNT];
} DateReadings;

/* Returns whether the text is a date in any order. */
bool date_parse(const char *text, DateReadings *readings);
/* A spreadsheet's serial number, a year, or Unix time in seconds or thousandths of them: its size
 * tells which. NaN if it is none of them. */
double date_from_number(double number);

typedef struct {
    char text[32];
} DateText;

/* In ISO 8601, without the time if that is midnight. */
DateText date_text(double seconds);
