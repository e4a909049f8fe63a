/* The subcommands. argv[0] is the subcommand's name. */
#pragma once

#include "cli/output.h"

typedef Status Command(int argc, char **argv);

Command command_train, command_wait;
Command command_profile, command_kmeans, command_graph;
Command command_predict, command_words;
Command command_browse; /* jobs, models, aliases, datasets or workers */
Command command_alias, command_rollback;
Command command_upload, command_import, command_export, command_cancel;
Command command_svm_train, command_svm_predict;
