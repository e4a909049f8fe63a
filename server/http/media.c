/* Headers that give a media type, or a word in its place, and parameters after semicolons. */
#include "server/http/request.h"

#include <string.h>

#define BLANKS " \t"

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && g_ascii_strncasecmp(text, word, length) == 0;
}

bool request_has_media_type(const Request *request, const char *type)
{
    const char *given = request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    return given && is_word(given, strcspn(given, ";" BLANKS), type);
}

/* The first such mark that is not within quotes, or the end of the text. */
static const char *find_unquoted(const char *text, char mark)
{
    for (bool quoted = false; *text && (quoted || *text != mark); text++) {
        if (*text == '"')
            quoted = !quoted;
        else if (quoted && *text == '\\' && text[1])
            text++;
    }
    return text;
}

static char *read_value(const char *text)
{
    if (*text != '"')
        return g_strchomp(g_strndup(text, strcspn(text, ";")));
    GString *value = g_string_new(NULL);
    for (text++; *text && *text != '"'; text++) {
        text += *text == '\\' && text[1];
        g_string_append_c(value, *text);
    }
    return g_string_free(value, false);
}

char *header_parameter(const char *header, const char *name)
{
    for (const char *at = header; at && *(at = find_unquoted(at, ';'));) {
        at += strspn(at, ";" BLANKS);
        size_t length = strcspn(at, "=;" BLANKS);
        const char *equals = at + length + strspn(at + length, BLANKS);
        if (*equals == '=' && is_word(at, length, name))
            return read_value(equals + 1 + strspn(equals + 1, BLANKS));
    }
    return NULL;
}

/* What the Accept headers say of one type: the range that names it most exactly decides. */
typedef struct {
    const char *type;
    int exactness; /* 0 if no range covers it */
    double quality;
    size_t place;
    size_t ranges; /* seen so far */
} Rank;

static int exactness_of(const char *range, const char *type)
{
    size_t length = strcspn(range, ";" BLANKS), group = strcspn(type, "/") + 1;
    if (is_word(range, length, type))
        return 3;
    if (length == group + 1 && range[group] == '*' && g_ascii_strncasecmp(range, type, group) == 0)
        return 2;
    return is_word(range, length, "*/*");
}

static void rank_by_range(Rank *rank, const char *range)
{
    int exactness = exactness_of(range, rank->type);
    rank->ranges++;
    if (exactness <= rank->exactness)
        return;
    g_autofree char *quality = header_parameter(range, "q");
    rank->exactness = exactness;
    rank->quality = quality ? g_ascii_strtod(quality, NULL) : 1;
    rank->place = rank->ranges;
}

static enum MHD_Result rank_by_header(void *rank, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    if (g_ascii_strcasecmp(name, MHD_HTTP_HEADER_ACCEPT) != 0)
        return MHD_YES;
    for (const char *end; value && *(value += strspn(value, "," BLANKS)); value = end) {
        end = find_unquoted(value, ',');
        g_autofree char *range = g_strndup(value, end - value);
        rank_by_range(rank, range);
    }
    return MHD_YES;
}

static Rank rank_of(const Request *request, const char *type)
{
    Rank rank = {.type = type};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, rank_by_header, &rank);
    return rank;
}

bool request_prefers(const Request *request, const char *type, const char *usual)
{
    Rank one = rank_of(request, type);
    if (!(one.quality > 0))
        return false;
    Rank other = rank_of(request, usual);
    if (one.quality != other.quality)
        return one.quality > other.quality;
    return one.exactness != other.exactness ? one.exactness > other.exactness
                                            : one.place < other.place;
}
