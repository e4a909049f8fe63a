#include "core/data/class_counter.h"

#include <math.h>
#include <string.h>

#include "core/data/token.h"

typedef struct {
    DatasetClass counted;
    char name[]; /* empty for a number */
} Class;

void class_counter_clear(ClassCounter *counter)
{
    g_clear_pointer(&counter->find, g_hash_table_unref);
    g_clear_pointer(&counter->classes, g_ptr_array_unref);
}

/* g_double_hash() gives every fraction between two integers the same hash. */
static guint hash_number(const void *number)
{
    uint64_t bits;
    memcpy(&bits, number, sizeof bits);
    return bits ^ (bits >> 32);
}

static Quoted quote_label(const Label *label)
{
    return quote(label->begin, label->end);
}

static bool settle_kind(ClassCounter *counter, const Label *label, Fault *fault)
{
    bool text = label->kind == LABELS_TEXT;
    if (counter->kind != LABELS_NONE) {
        fault_set(fault, ERR_MIXED_LABELS, "the label %s is %s, but %s was %s",
                  quote_label(label).text, text ? "text" : "a number", counter->first.text,
                  text ? "a number" : "text");
        return fault_advise(fault, "Make the labels all numbers or all text. A title in a LIBSVM "
                                   "file must start with #.");
    }
    counter->kind = label->kind;
    counter->first = quote_label(label);
    counter->classes = g_ptr_array_new_with_free_func(g_free);
    counter->find = text ? g_hash_table_new(g_str_hash, g_str_equal)
                         : g_hash_table_new(hash_number, g_double_equal);
    return true;
}

static Class *add_class(ClassCounter *counter, double label, const char *name)
{
    Class *added = g_malloc(sizeof *added + strlen(name) + 1);
    added->counted = (DatasetClass){.label = label};
    g_stpcpy(added->name, name);
    g_ptr_array_add(counter->classes, added);
    g_hash_table_insert(counter->find, *name ? (void *)added->name : &added->counted.label, added);
    return added;
}

/* Long identifiers that round to the same double would become one class. An array's floats
 * have no text, and are exact. */
static bool check_number(const Label *label, Fault *fault)
{
    if (fabs(label->value) < 0x1p53 || label->begin == label->end)
        return true;
    const char *digits = label->begin;
    while (*digits == '+' || *digits == '-' || *digits == '0')
        digits++;
    for (const char *at = digits; at < label->end; at++)
        if (!is_digit(*at))
            return true;
    g_autofree char *exact = g_strdup_printf("%.0f", fabs(label->value));
    if (starts_with(digits, label->end, exact))
        return true;
    fault_set(fault, ERR_BAD_LABEL, "the label %s has too many digits to be kept exactly",
              quote_label(label).text);
    return fault_advise(fault, "Write a class as text, or a regression target as a decimal.");
}

static void count_number(ClassCounter *counter, Label *label)
{
    label->value += 0.0; /* -0 is the class 0 */
    if (!counter->find)
        return;
    Class *found = g_hash_table_lookup(counter->find, &label->value);
    if (!found && counter->classes->len == counter->max_classes) {
        class_counter_clear(counter); /* so many numbers are a regression's targets */
        return;
    }
    if (!found)
        found = add_class(counter, label->value, "");
    found->counted.rows++;
}

static bool check_text(const Label *label, Fault *fault)
{
    size_t length = label->end - label->begin;
    if (length > LABEL_MAX_BYTES)
        return fault_set(fault, ERR_LABEL_TOO_LONG, "the label %s is past the limit of %d bytes",
                         quote_label(label).text, LABEL_MAX_BYTES);
    if (length == 0)
        return fault_set(fault, ERR_MISSING_LABEL, "the label is empty");
    bool text = g_utf8_validate_len(label->begin, length, NULL);
    for (const char *at = label->begin; text && at < label->end; at = g_utf8_next_char(at))
        text = !g_unichar_iscntrl(g_utf8_get_char(at));
    return text || fault_set(fault, ERR_BAD_LABEL, "the label %s is not printable UTF-8 text",
                             quote_label(label).text);
}

static bool count_text(ClassCounter *counter, Label *label, Fault *fault)
{
    char name[LABEL_MAX_BYTES + 1];
    *(char *)mempcpy(name, label->begin, label->end - label->begin) = '\0';

    Class *found = g_hash_table_lookup(counter->find, name);
    if (!found && counter->classes->len == counter->max_classes)
        return fault_set(fault, ERR_TOO_MANY_CLASSES,
                         "the label %s is past the limit of %zu classes", quote_label(label).text,
                         counter->max_classes);
    if (!found)
        found = add_class(counter, counter->classes->len, name);
    found->counted.rows++;
    label->value = found->counted.label;
    return true;
}

bool class_counter_add(ClassCounter *counter, Label *label, Fault *fault)
{
    bool text = label->kind == LABELS_TEXT;
    if (!(text ? check_text(label, fault) : check_number(label, fault)))
        return false;
    if (label->kind != counter->kind && !settle_kind(counter, label, fault))
        return false;
    if (text)
        return count_text(counter, label, fault);
    count_number(counter, label);
    return true;
}

bool class_counter_write(const ClassCounter *counter, Spool sections[SECTION_COUNT], Fault *fault)
{
    for (size_t c = 0; counter->classes && c < counter->classes->len; c++) {
        const Class *next = counter->classes->pdata[c];
        if (!spool_append(&sections[SECTION_CLASS], &next->counted, sizeof next->counted, fault))
            return false;
        if (counter->kind == LABELS_TEXT &&
            !spool_append(&sections[SECTION_NAME], next->name, strlen(next->name) + 1, fault))
            return false;
    }
    return true;
}
