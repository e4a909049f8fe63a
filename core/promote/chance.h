/* Tells a model that has learnt something from one that was lucky. A model of shuffled labels beats
 * the baseline about every other time, so that alone proves nothing. */
#pragma once

#include "core/evaluate/scorecard.h"

/* The probability that answers unrelated to the truth would agree with it as well as these do, by
 * Fisher's exact test on the rows split in two by each. Every row counts once, whatever its weight.
 * With `by_decision`, the answers of a model of two classes are its decision values. Rows of one
 * group are not independent, so only one of them counts. It spoils the rows. */
MUST_CHECK bool chance_of_agreement(const Labels *labels, ScoredRow *rows, size_t count,
                                    bool by_decision, double *chance, Fault *fault);
