// The page around every view, and which view an address shows.

import { address, currentPlace } from "./lib/address.js";
import { get, isPassing } from "./lib/api.js";
import { h, render } from "./lib/dom.js";
import { named } from "./lib/format.js";
import { dismissRefusal, show, startPainting } from "./lib/live.js";
import * as session from "./lib/session.js";
import { guardDoubleClicks } from "./parts/controls.js";
import { catchStrayDrops } from "./parts/files.js";
import { failure, heading, hint } from "./parts/layout.js";
import { uploadTray } from "./parts/upload.js";
import { compareView } from "./views/compare.js";
import { datasetView } from "./views/dataset.js";
import { datasetsView } from "./views/datasets.js";
import { jobView } from "./views/job.js";
import { jobsView } from "./views/jobs.js";
import { modelView } from "./views/model.js";
import { modelsView } from "./views/models.js";
import { poolView } from "./views/pool.js";
import { signInView } from "./views/signin.js";

/** @typedef {import("./lib/live.js").Showing} Showing */

const SECTIONS = ["jobs", "datasets", "models", "pool"];

/** @type {Map<string, (place: Place) => View<any>>} */
const VIEWS = new Map(Object.entries({
  "jobs": jobsView,
  "jobs/ID": jobView,
  "datasets": datasetsView,
  "datasets/ID": datasetView,
  "models": modelsView,
  "models/ID": modelView,
  "compare": compareView,
  "pool": poolView,
}));

/** @type {() => View<object>} */
const unknownView = () => ({
  load: async () => ({}),
  draw: () => heading("There is no such page"),
});

/** Whose view is on show, and which. A list keeps its content and focus when its query changes. */
let shown = { path: "", token: session.token(), page: "" };

/** @param {Place} place */
function viewAt(place) {
  const view = (VIEWS.get(place.section + (place.id && "/ID")) ?? unknownView)(place);
  const token = session.token();
  const load = async () => {
    const identity = session.whoAmI() ?? await get("me");
    if (token === session.token()) session.identify(identity);
    return view.load();
  };
  return { ...view, load };
}

function focusHeading() {
  document.querySelector("h1")?.focus({ preventScroll: true });
}

async function route() {
  session.takeTokenFromAddress();
  const place = currentPlace();
  const [before, token] = [shown, session.token()];
  const path = token ? `${place.section}/${place.id}` : "sign in";
  shown = { path, token, page: place.query.page ?? "" };
  const moved = path !== before.path || token !== before.token || Boolean(place.id);
  const turned = moved || shown.page !== before.page;
  if (turned) scrollTo(0, 0);
  await show(token ? viewAt(place) : signInView(route), !moved);
  if (turned && before.path) focusHeading();
}

function signOut() {
  session.signOut();
  route();
}

/** @param {Showing} showing */
const isStale = ({ problem }) => problem !== null && isPassing(problem);

/** @param {Showing} showing */
function banner(showing) {
  const { section } = currentPlace();
  const links = SECTIONS.map((name) =>
    h("a", { href: address(name), "aria-current": name === section && "page" }, named(name)));
  const stale = isStale(showing);
  return h("header",
    h("button.skip", { onclick: focusHeading }, "Skip to the content"),
    h("a.brand", { href: address("jobs") },
      h("img", { src: "assets/icon.svg", alt: "" }), "svmpool"),
    session.token() && [
      h("nav", { "aria-label": "Sections" }, links),
      h("span.pulse", { class: stale && "stale" }, stale ? "Stale" : "Connected"),
      h("button.quiet", { onclick: signOut, title: session.whoAmI()?.owner }, "Sign out"),
    ]);
}

/** @param {Showing} showing */
function staleNotice({ problem, loadedAt }) {
  return h("p.notice.warning",
    h("strong", `${problem?.detail}. `),
    loadedAt && `This is how things stood at ${loadedAt.toLocaleTimeString()}. `,
    "Trying again.");
}

/** @param {Showing} showing */
function content(showing) {
  const { view, data, problem } = showing;
  if (problem && !isStale(showing)) return [heading("This cannot be shown"), failure(problem)];
  return data ? view.draw(data) : !problem && h("div.loading", hint("Loading…"));
}

/** @param {Showing} showing */
function paint(showing) {
  if (showing.problem?.status === 401) {
    session.setToken(null);
    shown = { path: "sign in", token: null, page: "" };
    show(signInView(route, true));
    return;
  }
  render(/** @type {Element} */ (document.getElementById("app")), [
    banner(showing),
    h("div.status", { role: "status" }, isStale(showing) && staleNotice(showing)),
    h("main", { key: shown.path }, content(showing), uploadTray()),
    showing.refusal && h("div.toast",
      failure(showing.refusal), h("button", { onclick: dismissRefusal }, "Dismiss")),
  ]);
  const title = document.querySelector("h1")?.textContent;
  document.title = title ? `${title} · svmpool` : "svmpool";
}

startPainting(paint);
guardDoubleClicks();
catchStrayDrops();
addEventListener("hashchange", route);
route();
session.shareWithOtherTabs(route);
