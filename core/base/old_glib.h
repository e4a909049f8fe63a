/* What the code uses of GLib 2.68 to 2.74. With an older GLib, meson includes this everywhere. */
#pragma once

#include <glib.h>
#include <string.h>

#if !GLIB_CHECK_VERSION(2, 68, 0)

/* Debian's 2.66 has a private function of this name. */
#define g_memdup2 old_glib_memdup2

static inline void *g_memdup2(const void *bytes, size_t size)
{
    return bytes && size ? memcpy(g_malloc(size), bytes, size) : NULL;
}

/* `find` is not empty. A `limit` of 0 is none. */
static inline unsigned g_string_replace(GString *text, const char *find, const char *with,
                                        unsigned limit)
{
    unsigned count = 0;
    size_t from = 0;
    for (const char *found; (!limit || count < limit) && (found = strstr(text->str + from, find));
         count++) {
        gssize at = found - text->str;
        g_string_insert(g_string_erase(text, at, (gssize)strlen(find)), at, with);
        from = (size_t)at + strlen(with);
    }
    return count;
}

typedef GPtrArray GStrvBuilder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GStrvBuilder, g_ptr_array_unref)

static inline GStrvBuilder *g_strv_builder_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static inline void g_strv_builder_add(GStrvBuilder *builder, const char *text)
{
    g_ptr_array_add(builder, g_strdup(text));
}

static inline char **g_strv_builder_end(GStrvBuilder *builder)
{
    g_ptr_array_add(builder, NULL);
    return (char **)g_ptr_array_steal(builder, NULL);
}

#endif

#if !GLIB_CHECK_VERSION(2, 70, 0)

static inline int g_steal_fd(int *file)
{
    int stolen = *file;
    *file = -1;
    return stolen;
}

#define g_spawn_check_wait_status g_spawn_check_exit_status

static inline void g_strv_builder_addv(GStrvBuilder *builder, const char **texts)
{
    for (; *texts; texts++)
        g_strv_builder_add(builder, *texts);
}

#define g_strv_builder_add_many(builder, ...)                                                      \
    g_strv_builder_addv(builder, (const char *[]){__VA_ARGS__})

#endif

#define G_ALWAYS_INLINE __attribute__((always_inline))
