// The frame of the page, and which screen each address shows.

import { clearErrors } from "./core/actions.js";
import { currentPath, match } from "./core/address.js";
import { apiDocument, fetched, health } from "./core/remote.js";
import { wouldLoseResults } from "./core/results.js";
import { drawWith, refresh, state } from "./core/state.js";
import { patch, tags } from "./core/view.js";
import { heading, loaded, notice, plainButton, sentences } from "./parts/basics.js";
import { adaptScreen } from "./screens/adapt.js";
import { callsScreen } from "./screens/calls.js";
import { compareScreen, evaluateScreen } from "./screens/evaluate.js";
import { resultScreen } from "./screens/evaluation.js";
import { genesScreen } from "./screens/genes.js";
import { importScreen } from "./screens/import.js";
import { jobScreen } from "./screens/job.js";
import { jobsScreen } from "./screens/jobs.js";
import { forgetKey, keyScreen } from "./screens/key.js";
import { modelsScreen } from "./screens/models.js";
import { namesScreen } from "./screens/names.js";
import { newModelScreen } from "./screens/new-model.js";
import { overviewScreen } from "./screens/overview.js";
import { panelScreen } from "./screens/panel.js";
import { predictScreen } from "./screens/predict.js";
import { sampleScreen } from "./screens/sample.js";

const { a, footer, header, img, main, nav, p } = tags;

const SCREENS = {
  "": newModelScreen,
  jobs: jobsScreen,
  "jobs/*": jobScreen,
  names: namesScreen,
  import: importScreen,
  models: modelsScreen,
  "models/*": overviewScreen,
  "models/*/genes": genesScreen,
  "models/*/predict": predictScreen,
  "models/*/calls": callsScreen,
  "models/*/calls/*": sampleScreen,
  "models/*/evaluate": evaluateScreen,
  "models/*/evaluate/result": resultScreen("evaluate"),
  "models/*/compare": compareScreen,
  "models/*/compare/result": resultScreen("compare"),
  "models/*/adapt": adaptScreen,
  "models/*/panel": panelScreen,
};
const SECTIONS = { "": "New model", models: "Models", jobs: "Jobs", names: "Names" };

function currentScreen() {
  const pattern = Object.keys(SCREENS).find(match);
  if (pattern !== undefined) return SCREENS[pattern](...match(pattern));
  return [heading("Nothing is at this address"), p(a({ href: "#/models" }, "See all models"))];
}

function banner() {
  const current = currentPath().split("/")[0];
  const link = ([section, text]) =>
    a({ href: `#/${section}`, "aria-current": section === current && "page" }, text);
  return header(
    a(
      { class: "brand", href: "#/" },
      img({ src: "static/icon.svg", alt: "", width: 26, height: 26 }),
      "lgpsvm",
    ),
    nav(
      { "aria-label": "Sections" },
      Object.entries(SECTIONS).map(link),
      a({ href: "docs", target: "_blank" }, "API"),
      state.key && plainButton("Forget key", forgetKey, { class: "link" }),
    ),
  );
}

let lastPlace = null;

function draw() {
  const { auth_required: needsKey, problems = [] } = health().data ?? {};
  const isLocked = state.isRefused || (needsKey && !state.key);
  // A wrong key is refused at once, and not only when the first file is sent.
  if (state.key && !isLocked) fetched("jobs?limit=1");
  const isReady = Boolean(apiDocument().data);
  const place = isLocked ? "locked" : `${isReady}/${currentPath()}`;
  const hadFocus = document.activeElement !== document.body;
  patch(document.getElementById("page"), [
    banner(),
    main(
      { key: place },
      problems.length > 0 &&
        notice(
          "warning",
          p("The service has a problem. Tell whoever runs it:"),
          sentences(problems),
        ),
      isLocked ? keyScreen() : isReady ? currentScreen() : loaded(apiDocument(), () => null),
    ),
    footer({ class: "hint" }, "For research, not for diagnosis."),
  ]);

  const title = document.querySelector("h1");
  const tab = document.querySelector(".tabs [aria-current]");
  document.title = [tab?.textContent, title?.textContent, "lgpsvm"].filter(Boolean).join(" · ");
  // A new screen is read from its title. So is one that took away the control that had the focus.
  if (place !== lastPlace) scrollTo(0, 0);
  if (place !== lastPlace || (hadFocus && document.activeElement === document.body))
    (document.getElementById("key") ?? title)?.focus({ preventScroll: true });
  lastPlace = place;
}

addEventListener("hashchange", () => {
  clearErrors();
  refresh();
});
addEventListener("beforeunload", (event) => {
  if (wouldLoseResults()) event.preventDefault();
});
drawWith(draw);
