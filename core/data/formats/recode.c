#include "core/data/formats/recode.h"

#include <errno.h>
#include <string.h>

#include "core/data/diagnostic.h"

struct Recoder {
    GIConv iconv;
    Quoted charset;
    GString *pending; /* the start of a character */
    GString *text;
};

Recoder *recoder_new(const char *charset, Fault *fault)
{
    /* A suffix such as //IGNORE would drop bytes without a word. */
    GIConv iconv = *charset && !strchr(charset, '/') ? g_iconv_open("UTF-8", charset) : (GIConv)-1;
    if (iconv == (GIConv)-1) {
        fault_set(fault, ERR_INVALID_PARAMETER,
                  "%s is not a charset, such as utf-8, utf-16 or windows-1252",
                  quote_string(charset).text);
        return NULL;
    }
    Recoder *recoder = g_new(Recoder, 1);
    *recoder = (Recoder){iconv, quote_string(charset), g_string_new(NULL), g_string_new(NULL)};
    return recoder;
}

void recoder_free(Recoder *recoder)
{
    g_iconv_close(recoder->iconv);
    g_string_free(recoder->pending, true);
    g_string_free(recoder->text, true);
    g_free(recoder);
}

static bool refuse(const Recoder *recoder, Fault *fault)
{
    return fault_set(fault, ERR_NOT_TEXT, "the data is not text in the charset %s",
                     recoder->charset.text);
}

const GString *recoder_run(Recoder *recoder, const char *bytes, size_t size, Fault *fault)
{
    GString *pending = g_string_append_len(recoder->pending, bytes, size);
    GString *text = g_string_set_size(recoder->text, 4 * pending->len);
    char *in = pending->str, *out = text->str;
    gsize in_left = pending->len, out_left = text->len;
    if (g_iconv(recoder->iconv, &in, &in_left, &out, &out_left) == (gsize)-1 && errno != EINVAL) {
        refuse(recoder, fault);
        return NULL;
    }
    g_string_erase(pending, 0, in - pending->str);
    return g_string_truncate(text, out - text->str);
}

bool recoder_finish(const Recoder *recoder, Fault *fault)
{
    return recoder->pending->len == 0 || refuse(recoder, fault);
}
