// The page around every view, and which view an address shows.

import { address, currentPlace } from "./lib/address.js";
import { get } from "./lib/api.js";
import { h, render } from "./lib/dom.js";
import { named } from "./lib/format.js";
import { dismissRefusal, show, startPainting } from "./lib/live.js";
import * as session from "./lib/session.js";
import { failure, heading, hint } from "./parts/layout.js";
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

/** The path that is on show. A view keeps its focus and scrolling when only its query changes. */
let shownPath = "";

/** @param {Place} place */
function viewAt(place) {
  const view = (VIEWS.get(place.section + (place.id && "/ID")) ?? unknownView)(place);
  const load = async () => {
    if (!session.whoAmI()) session.identify(await get("me"));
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
  const path = session.token() ? `${place.section}/${place.id}` : "sign in";
  const [moved, first] = [path !== shownPath, !shownPath];
  shownPath = path;
  if (moved) scrollTo(0, 0);
  await show(session.token() ? viewAt(place) : signInView(route), !moved);
  if (moved && !first) focusHeading();
}

function signOut() {
  session.signOut();
  route();
}

/** @param {Showing} showing */
const isStale = ({ problem }) => problem !== null && (!problem.status || problem.status >= 500);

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
      h("span.pulse", { class: stale && "stale" }, stale ? "Stale" : "Live"),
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
    shownPath = "sign in";
    show(signInView(route, true));
    return;
  }
  render(/** @type {Element} */ (document.getElementById("app")), [
    banner(showing),
    h("div.status", { role: "status" }, isStale(showing) && staleNotice(showing)),
    h("main", { key: shownPath }, content(showing)),
    showing.refusal && h("div.toast",
      failure(showing.refusal), h("button", { onclick: dismissRefusal }, "Dismiss")),
  ]);
  const title = document.querySelector("h1")?.textContent;
  document.title = title ? `${title} · svmpool` : "svmpool";
}

startPainting(paint);
addEventListener("hashchange", route);
route();
session.shareWithOtherTabs(route);
