/* svmpool words. */
#include "cli/arguments.h"
#include "cli/client.h"
#include "cli/commands.h"

static void print_class(const json_t *class)
{
    const json_t *label = json_object_get(class, "label"), *words = json_object_get(class, "words");
    print_value(label ? label : json_object_get(class, "direction"));
    for (size_t w = 0; w < json_array_size(words); w++) {
        const json_t *word = json_array_get(words, w);
        g_autofree char *column = value_text(json_object_get(word, "column")),
                        *text = value_text(json_object_get(word, "word"));
        printf("%10.4g  %s: %s\n", number_at(word, "weight"), column, text);
    }
}

Status command_words(int argc, char **argv)
{
    gboolean json = false;
    const GOptionEntry options[] = {JSON_OPTION(&json), {0}};
    const char *summary = "Lists the words that speak most for each class of a linear model.";
    char **id = arguments_parse(argc, argv, (Syntax){"MODEL", 1, 1, summary, options, NULL, NULL});

    Fault fault;
    g_autofree char *path = path_with("/v1/models/%s/weights?machines=false", *id);
    g_autoptr(Client) client = client_new(&fault);
    json_auto_t *answer = client ? client_call(client, (Request){.path = path}, &fault) : NULL;
    if (!answer)
        return note_fault(&fault);
    const json_t *classes = json_object_get(answer, "strongest_words");
    if (!classes) {
        note("the model has no text column");
        return STATUS_REFUSED;
    }
    if (json)
        print_json(stdout, answer);
    for (size_t c = 0; !json && c < json_array_size(classes); c++)
        print_class(json_array_get(classes, c));
    return STATUS_OK;
}
