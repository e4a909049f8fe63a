/* The results and checkpoints that workers are sending, one at a time for each lease. One thread
 * owns it. It needs no lock, so nobody waits while a large result is written. */
#pragma once

#include "core/wire/message.h"
#include "server/store/draft.h"

typedef struct Intake Intake;

/* A payload. One that holds both an output and a model is cut at its `model_start`. */
typedef struct {
    Draft *before_model; /* that output; or it is empty */
    Draft *rest;         /* a model, a checkpoint, or the output of a job that makes no model */
} Drafts;

Intake *intake_new(Store *store);
void intake_free(Intake *intake);

/* Takes the payload of a "chunk", or of a "result" or "checkpoint", which also seals the drafts.
 * Bytes that it already has change nothing. After a fault it has nothing of that lease, and the
 * worker starts again; "chunk_missing" says that this is due. */
MUST_CHECK bool intake_take(Intake *intake, const WireMessage *message, Fault *fault);
/* After those were sealed, and until it is dropped. */
const Drafts *intake_drafts(const Intake *intake, const char *lease);
void intake_drop(Intake *intake, const char *lease);
/* Drops what has come under leases that have since ended. */
void intake_prune(Intake *intake);
