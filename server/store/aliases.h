/* Aliases: stable names for models. Each move is one transaction, and is kept in a history. */
#pragma once

#include "server/store/store.h"

/* Both return the alias. Unless `from` is NULL, they refuse one that is not at that model. */

/* Points an alias at a model of the same owner, and creates it if need be. */
json_t *store_set_alias(Store *store, const char *owner, const char *name, const char *model,
                        const char *from, Fault *fault);
/* Returns it to its `previous` model. Doing so again goes further back. */
json_t *store_roll_back_alias(Store *store, const char *id, const char *from, Fault *fault);

/* The id of the model that the owner's alias of this name points to, or JSON null. */
json_t *store_live_model(Store *store, const char *owner, const char *name, Fault *fault);
/* The SHA-256 of the dataset that a model was trained on, or JSON null if that is gone. */
json_t *store_upload_of_model(Store *store, const char *model, Fault *fault);

/* A step of the transaction in which a job succeeds, before its task is deleted. If the job's
 * result says that its model is promoted, this moves the alias, or else corrects the result. */
void apply_promotion(Db *db, const char *job);
