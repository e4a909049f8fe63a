#include "core/data/csv_cell.h"

#include <csv.h>
#include <string.h>

#include "core/base/number.h"

void csv_append_text(GString *csv, const char *text)
{
    double number;
    const char *first = text + strspn(text, " ");
    bool formula =
        *first && strchr("=+-@\t\r\n", *first) && !number_parse(text, text + strlen(text), &number);
    /* Where a spreadsheet splits at semicolons, one would start a cell of its own. */
    if (!formula && !strpbrk(text, ",;\"\t\r\n")) {
        g_string_append(csv, text);
        return;
    }
    g_autofree char *safe = g_strconcat(formula ? "'" : "", text, NULL);
    size_t start = csv->len, size = csv_write(NULL, 0, safe, strlen(safe));
    g_string_set_size(csv, start + size);
    csv_write(csv->str + start, size, safe, strlen(safe));
}
