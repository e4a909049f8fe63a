#include "core/data/census.h"

#include <math.h>
#include <string.h>

#include "core/data/complaint.h"
#include "core/data/number.h"
#include "core/data/token.h"

typedef struct {
    DatasetClass counted;
    char name[]; /* empty for a number */
} Class;

struct Census {
    size_t max_classes;
    LabelKind kind;
    Quoted first;       /* the label that settled the kind */
    GPtrArray *classes; /* in order of first appearance */
    GHashTable *find;   /* from a number or a name to its Class; NULL once there are too many */
};

Census *census_new(size_t max_classes)
{
    Census *census = g_new0(Census, 1);
    census->max_classes = max_classes;
    census->classes = g_ptr_array_new_with_free_func(g_free);
    return census;
}

void census_free(Census *census)
{
    g_clear_pointer(&census->find, g_hash_table_unref);
    g_ptr_array_unref(census->classes);
    g_free(census);
}

LabelKind census_kind(const Census *census)
{
    return census->kind;
}

/* g_double_hash() gives every fraction between two integers the same hash. */
static guint hash_number(const void *number)
{
    uint64_t bits;
    memcpy(&bits, number, sizeof bits);
    return bits ^ (bits >> 32);
}

static bool settle_kind(Census *census, LabelKind kind, const char *begin, const char *end,
                        Fault *fault)
{
    if (census->kind == kind)
        return true;
    if (census->kind != LABELS_NONE) {
        bool text = kind == LABELS_TEXT;
        fault_set(fault, FAULT_MALFORMED, "mixed_labels", "the label %s is %s, but %s was %s",
                  quote(begin, end).text, text ? "text" : "a number", census->first.text,
                  text ? "a number" : "text");
        return fault_advise(fault, "Make the labels all numbers or all text. A title in a LIBSVM "
                                   "file must start with #.");
    }
    census->kind = kind;
    census->first = quote(begin, end);
    census->find = kind == LABELS_TEXT ? g_hash_table_new(g_str_hash, g_str_equal)
                                       : g_hash_table_new(hash_number, g_double_equal);
    return true;
}

static Class *add_class(Census *census, double label, const char *name)
{
    Class *added = g_malloc(sizeof *added + strlen(name) + 1);
    added->counted = (DatasetClass){.label = label};
    g_stpcpy(added->name, name);
    g_ptr_array_add(census->classes, added);
    g_hash_table_insert(census->find, *name ? (void *)added->name : &added->counted.label, added);
    return added;
}

/* Long identifiers that round to the same double would become one class. */
static bool is_rounded_integer(const char *begin, const char *end, double value)
{
    if (fabs(value) < 0x1p53)
        return false;
    while (*begin == '+' || *begin == '-' || *begin == '0')
        begin++;
    for (const char *at = begin; at < end; at++)
        if (!is_digit(*at))
            return false;
    g_autofree char *exact = g_strdup_printf("%.0f", fabs(value));
    return !starts_with(begin, end, exact);
}

bool census_number(Census *census, const char *begin, const char *end, double *label, Fault *fault)
{
    if (!number_parse(begin, end, label)) {
        complain_of_number(fault, begin, end);
        return fault_prefix(fault, "in the label");
    }
    if (is_rounded_integer(begin, end, *label)) {
        fault_set(fault, FAULT_MALFORMED, "bad_label",
                  "the label %s has too many digits to be kept exactly", quote(begin, end).text);
        return fault_advise(fault, "Write a class as text, or a regression target as a decimal.");
    }
    if (!settle_kind(census, LABELS_NUMBER, begin, end, fault))
        return false;
    *label += 0.0; /* -0 is the class 0 */

    if (!census->find)
        return true;
    Class *found = g_hash_table_lookup(census->find, label);
    if (!found && census->classes->len == census->max_classes) {
        g_clear_pointer(&census->find, g_hash_table_unref);
        g_ptr_array_set_size(census->classes, 0);
        return true;
    }
    (found ? found : add_class(census, *label, ""))->counted.rows++;
    return true;
}

static bool check_text(const char *begin, const char *end, Fault *fault)
{
    if (end - begin > LABEL_MAX_BYTES)
        return fault_set(fault, FAULT_LIMIT, "label_too_long",
                         "the label %s is past the limit of %d bytes", quote(begin, end).text,
                         LABEL_MAX_BYTES);
    if (begin == end)
        return fault_set(fault, FAULT_MALFORMED, "missing_label", "the label is empty");
    bool text = g_utf8_validate_len(begin, end - begin, NULL);
    for (const char *at = begin; text && at < end; at = g_utf8_next_char(at))
        text = !g_unichar_iscntrl(g_utf8_get_char(at));
    return text || fault_set(fault, FAULT_MALFORMED, "bad_label",
                             "the label %s is not printable UTF-8 text", quote(begin, end).text);
}

bool census_text(Census *census, const char *begin, const char *end, double *label, Fault *fault)
{
    if (!check_text(begin, end, fault) || !settle_kind(census, LABELS_TEXT, begin, end, fault))
        return false;
    char name[LABEL_MAX_BYTES + 1];
    *(char *)mempcpy(name, begin, end - begin) = '\0';

    Class *found = g_hash_table_lookup(census->find, name);
    if (!found && census->classes->len == census->max_classes)
        return fault_set(fault, FAULT_LIMIT, "too_many_classes",
                         "the label %s is past the limit of %zu classes", quote(begin, end).text,
                         census->max_classes);
    if (!found)
        found = add_class(census, census->classes->len, name);
    found->counted.rows++;
    *label = found->counted.label;
    return true;
}

bool census_write(const Census *census, Spool sections[SECTION_COUNT], Fault *fault)
{
    for (size_t c = 0; c < census->classes->len; c++) {
        const Class *next = census->classes->pdata[c];
        if (!spool_append(&sections[SECTION_CLASS], &next->counted, sizeof next->counted, fault))
            return false;
        if (census->kind == LABELS_TEXT &&
            !spool_append(&sections[SECTION_NAME], next->name, strlen(next->name) + 1, fault))
            return false;
    }
    return true;
}
