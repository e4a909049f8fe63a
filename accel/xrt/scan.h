/* Finds the host's cards without loading XRT, and without disturbing a card that is in use. */
#pragma once

#include <stddef.h>

/* A card's place on the PCIe bus, as in "0000:3b:00.1". XRT calls it a BDF. */
typedef struct {
    char text[20];
} CardAddress;

/* Lists, by address, up to `capacity` cards that this process could open, and returns how many.
 * `root` holds sys/ and dev/, and is "" but in tests. */
size_t scan_cards(const char *root, CardAddress *found, size_t capacity);
