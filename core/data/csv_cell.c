#include "core/data/csv_cell.h"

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
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "\"", "\"\"", 0);
    g_string_append_printf(csv, "\"%s%s\"", formula ? "'" : "", quoted->str);
}
