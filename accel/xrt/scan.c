#include "accel/xrt/scan.h"

#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *last_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

/* A card that lacks its platform is bound to the driver, but says "0x0" here. */
static bool is_ready(const char *card)
{
    char path[PATH_MAX], text[8] = "";
    snprintf(path, sizeof path, "%s/ready", card);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool ready = fgets(text, sizeof text, file) && strtol(text, NULL, 0) != 0;
    fclose(file);
    return ready;
}

/* A container sees all of the host's cards in sysfs, but has the nodes of its own only. */
static bool has_node(const char *root, const char *card)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/drm/renderD*", card);
    glob_t nodes;
    bool named = glob(path, 0, NULL, &nodes) == 0;
    if (named)
        snprintf(path, sizeof path, "%s/dev/dri/%s", root, last_name(nodes.gl_pathv[0]));
    globfree(&nodes);
    return named && access(path, R_OK | W_OK) == 0;
}

size_t scan_cards(const char *root, CardAddress *found, size_t capacity)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/sys/bus/pci/drivers/xocl/*:*", root);
    glob_t bound;
    size_t count = 0, cards = glob(pattern, 0, NULL, &bound) == 0 ? bound.gl_pathc : 0;
    for (size_t c = 0; c < cards && count < capacity; c++)
        if (is_ready(bound.gl_pathv[c]) && has_node(root, bound.gl_pathv[c]))
            snprintf(found[count++].text, sizeof found->text, "%s", last_name(bound.gl_pathv[c]));
    globfree(&bound);
    return count;
}
