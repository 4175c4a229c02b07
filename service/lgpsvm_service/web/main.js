// Joins the four steps and the two lists.

import { isOutage, json, latestOnly } from "./api.js";
import { setUpData } from "./data.js";
import { attempt, byId } from "./dom.js";
import { askForKey, currentKey } from "./key.js";
import { jobList, modelList } from "./lists.js";
import { showModel } from "./model.js";
import { setUpPredicting } from "./predict.js";
import { isActive, offerOptions, setUpTraining } from "./training.js";

const REFRESH_MILLISECONDS = 2000;
const alert = byId("page-error");
const predictWith = setUpPredicting();
const nextSignal = latestOnly();

/** The model that steps 3 and 4 are about. */
const chosen = {
  id: null,
  set(model) {
    chosen.id = model?.id ?? null;
    showModel(model);
    predictWith(model);
  },
  async load(id) {
    chosen.set(await json(`models/${id}`, { signal: nextSignal() }));
  },
  async use(id) {
    byId("model-title").focus();
    await chosen.load(id);
  },
};

const reloadModels = modelList(chosen, refresh);
const reloadJobs = jobList(refresh);
let timer = null;

/** Reloads the lists, and keeps doing so while a job is active or the service is away. */
function refresh() {
  clearTimeout(timer);
  return attempt(alert, async () => {
    try {
      // Jobs first: a job that is seen to have ended has its model in the list that follows.
      const jobs = await reloadJobs();
      if (jobs.some(isActive)) refreshSoon();
      const [newest] = await reloadModels();
      if (newest && !chosen.id) await chosen.load(newest.id).then(reloadModels);
    } catch (error) {
      if (isOutage(error)) refreshSoon();
      throw error;
    }
  });
}

function refreshSoon() {
  clearTimeout(timer);
  timer = setTimeout(refresh, REFRESH_MILLISECONDS);
}

async function jobChanged(job) {
  if (job.model_id) await attempt(byId("model-error"), () => chosen.use(job.model_id));
  await refresh();
}

chosen.set(null);
setUpData(setUpTraining(jobChanged));
attempt(alert, async () => {
  // /health answers 503 when a part is down, and still says whether a key is needed.
  const [health, { components }] = await Promise.all([
    fetch("health").then((answer) => answer.json()),
    json("openapi.json"),
  ]);
  offerOptions(components.schemas.TrainOptions);
  if (health.auth_required && !currentKey()) await askForKey();
  await refresh();
});
