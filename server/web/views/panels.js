// The panels of a model's page, in the order of the questions that its owner asks.

import { aliasPanel } from "./aliases.js";
import { boundaryPanel } from "./boundary.js";
import { callsPanel } from "./calls.js";
import { exportsPanel } from "./exports.js";
import { heldOutPanel, importancePanel } from "./held_out.js";
import { rowPanel } from "./predict.js";
import { retrainPanel } from "./retrain.js";
import { scoringPanel } from "./scoring.js";
import { wordsPanel } from "./words.js";
import { thresholdPanel } from "./threshold.js";

/**
 * Each makes a view of its own for one model. A panel that does not apply draws nothing.
 * @type {Record<"standing" | "quality" | "reasons" | "use", Panel[]>}
 */
export const PANELS = {
  // Is it live?
  standing: [
    aliasPanel,
  ],
  // Which rows does it get wrong, and what happens at another threshold?
  quality: [
    heldOutPanel,
    thresholdPanel,
  ],
  // Which columns and words matter?
  reasons: [
    importancePanel,
    wordsPanel,
    boundaryPanel,
  ],
  // How is it used, or trained again?
  use: [
    rowPanel,
    scoringPanel,
    retrainPanel,
    exportsPanel,
    callsPanel,
  ],
};
