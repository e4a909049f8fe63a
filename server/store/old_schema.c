#include "server/store/old_schema.h"

#include <glib.h>

#include "server/store/connection.h"

#define FIRST_SQLITE_WITH_NEW_WORDS 3038000

static const char FIND_NEW_WORDS[] =
    "SELECT count(*) FROM sqlite_master WHERE instr(sql, ') STRICT')";

/* A new schema_version makes every connection parse the schema again. */
static const char REWORD[] =
    "BEGIN IMMEDIATE;"
    "UPDATE sqlite_master SET sql = replace(replace(replace(replace(sql,"
    " ') STRICT,', ')'),"
    " ') STRICT', ')'),"
    " 'ON CONFLICT DO', 'ON CONFLICT (owner) DO'),"
    " 'spec ->> ''test_dataset''', 'json_extract(spec, ''$.test_dataset'')');"
    "PRAGMA schema_version = %" G_GINT64_FORMAT "; COMMIT";

/* While the schema is writable, SQLite passes over the parts that it cannot parse, but also over
 * those that it fails to read. So that is only for a schema that it takes to be corrupt. */
static bool has_new_words(sqlite3 *connection, bool *found, Fault *fault)
{
    int64_t count = 0;
    bool read = connection_number(connection, FIND_NEW_WORDS, &count, fault);
    if (!read && sqlite3_errcode(connection) == SQLITE_CORRUPT) {
        sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, true, NULL);
        read = connection_number(connection, FIND_NEW_WORDS, &count, fault) && count > 0;
        sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, false, NULL);
    }
    *found = count > 0;
    return read;
}

bool old_schema_reword(sqlite3 *writer, Fault *fault)
{
    bool found;
    int64_t version;
    if (!has_new_words(writer, &found, fault) ||
        !connection_number(writer, "PRAGMA schema_version", &version, fault))
        return false;
    if (!found)
        return true;
    g_autofree char *sql = g_strdup_printf(REWORD, version + 1);
    sqlite3_db_config(writer, SQLITE_DBCONFIG_WRITABLE_SCHEMA, true, NULL);
    bool done = connection_execute(writer, sql, fault);
    sqlite3_db_config(writer, SQLITE_DBCONFIG_WRITABLE_SCHEMA, false, NULL);
    return done;
}

bool old_schema_make_readable(sqlite3 **reader, Fault *fault)
{
    bool found = false;
    if (sqlite3_libversion_number() < FIRST_SQLITE_WITH_NEW_WORDS &&
        !has_new_words(*reader, &found, fault))
        return false;
    if (!found)
        return true;

    sqlite3 *copy;
    sqlite3_open("", &copy);
    sqlite3_backup *copying = sqlite3_backup_init(copy, "main", *reader, "main");
    bool copied = copying && sqlite3_backup_step(copying, -1) == SQLITE_DONE;
    sqlite3_backup_finish(copying);
    sqlite3_close(*reader);
    *reader = copy;
    return copied ? old_schema_reword(copy, fault) : connection_fault(copy, fault);
}
