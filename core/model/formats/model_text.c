#include "core/model/formats/model_text.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/data/diagnostic.h"
#include "core/data/token.h"

void model_text_clear(ModelText *text)
{
    for (size_t key = 0; key < MODEL_TEXT_KEYS; key++) {
        free(text->header_text[key]);
        g_free(text->numbers[key]);
    }
    free(text->buffer);
}

bool text_refuse(ModelText *text, const TextLine *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fault_set(text->fault, ERR_MALFORMED_MODEL, "%s", cause);
    return fault_at_line(text->fault, MAX(line->number, 1), 0);
}

/* Takes a word off the front of a line. It is empty at the line's end. */
static Span take_word(TextLine *line)
{
    const char *begin = skip_blanks(line->begin, line->end);
    line->begin = token_end(begin, line->end);
    return (Span){begin, line->begin};
}

bool line_is_empty(TextLine line)
{
    return skip_blanks(line.begin, line.end) == line.end;
}

/* The place of the closing NULL if it is none of them. */
static size_t find_name(const char *const *names, Span word)
{
    size_t i = 0, length = word.end - word.begin;
    while (names[i] && (strlen(names[i]) != length || memcmp(names[i], word.begin, length) != 0))
        i++;
    return i;
}

bool text_next_line(ModelText *text)
{
    do {
        ssize_t length = getline(&text->buffer, &text->buffer_size, text->in);
        if (length <= 0)
            return false;
        const char *begin = text->buffer, *end = begin + length;
        if (!text->line.number)
            begin = skip_byte_order_mark(begin, end);
        if (end[-1] != '\n') {
            text->cut = !line_is_empty((TextLine){begin, end, 0});
            return false;
        }
        end -= end - begin > 1 && end[-2] == '\r' ? 2 : 1;
        text->line = (TextLine){begin, end, text->line.number + 1};
    } while (line_is_empty(text->line));
    return true;
}

bool text_split_header(ModelText *text, size_t last)
{
    while (!text->header[last].begin) {
        if (!text_next_line(text))
            return text_refuse(
                text, &text->line,
                "the file ends before its \"%s\" line: it is cut short, or is no model",
                text->keys[last]);
        TextLine line = text->line;
        Span word = take_word(&line);
        size_t key = find_name(text->keys, word);
        if (!text->keys[key])
            return text_refuse(text, &line, "%s is no keyword of a %s model",
                               quote(word.begin, word.end).text, text->tool);
        if (text->header[key].begin)
            return text_refuse(text, &line, "\"%s\" appears twice", text->keys[key]);
        text->header[key] = line;
        text->header_text[key] = g_steal_pointer(&text->buffer);
    }
    return line_is_empty(text->header[last]) ||
           text_refuse(text, &text->line, "\"%s\" must stand alone", text->keys[last]);
}

static bool require(ModelText *text, size_t key)
{
    if (!text->header[key].begin)
        text_refuse(text, &text->line, "the header lacks \"%s\"", text->keys[key]);
    return text->header[key].begin;
}

bool text_read_name(ModelText *text, size_t key, const char *const *names, size_t *found)
{
    if (!require(text, key))
        return false;
    TextLine line = text->header[key];
    Span word = take_word(&line);
    *found = find_name(names, word);
    return (names[*found] && line_is_empty(line)) ||
           text_refuse(text, &line, "unknown %s %s", text->keys[key],
                       quote(word.begin, line.end).text);
}

bool text_take_numbers(ModelText *text, TextLine *line, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Span word = take_word(line);
        if (word.begin == word.end)
            return text_refuse(text, line, "%zu numbers were expected, and there are %zu", count,
                               i);
        if (!number_parse(word.begin, word.end, &numbers[i]))
            return text_refuse(text, line, "%s is not a finite number",
                               quote(word.begin, word.end).text);
    }
    return true;
}

bool text_read_numbers(ModelText *text, size_t key, size_t count)
{
    if (!require(text, key))
        return false;
    TextLine line = text->header[key], rest = line;
    size_t words = 0;
    for (; !line_is_empty(rest); take_word(&rest))
        words++;
    if (words != count)
        return text_refuse(text, &line, "\"%s\" has %zu values, and needs %zu", text->keys[key],
                           words, count);
    text->numbers[key] = TRY_ARRAY(double, count, text->fault);
    return text->numbers[key] && text_take_numbers(text, &line, text->numbers[key], count);
}

bool text_read_integers(ModelText *text, size_t key, size_t count, double least, double most)
{
    if (!text_read_numbers(text, key, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        double number = text->numbers[key][i];
        if (number != trunc(number) || number < least || number > most)
            return text_refuse(text, &text->header[key],
                               "\"%s\" is %s, and must be a whole number from %.0f to %.0f",
                               text->keys[key], number_text(number).text, least, most);
    }
    return true;
}

bool text_read_labels(ModelText *text, size_t key, size_t classes, Labels *labels)
{
    if (!text_read_integers(text, key, classes, INT32_MIN, INT32_MAX))
        return false;
    *labels = (Labels){.count = classes, .value = text->numbers[key]};
    return labels_distinct(labels) ||
           text_refuse(text, &text->header[key], "a label appears twice");
}
