// Step 2: the options, and one job followed to its end.

import { isOutage, json, multipart, request } from "./api.js";
import { attempt, byId } from "./dom.js";
import { optionField, valuesOf } from "./options.js";

const MAIN_OPTIONS = ["name", "recipe", "validation"];
const POLL_SECONDS = 0.5;
const RETRY_MILLISECONDS = 2000;

const form = byId("train-form");
const trainButton = byId("train-button");
const cancelButton = byId("cancel-button");
const bar = byId("train-progress");
const status = byId("train-status");
const alert = byId("train-error");

export const isActive = (job) => job.status === "queued" || job.status === "running";

export const cancelJob = (job) => request(`jobs/${job.id}/cancel`, { method: "POST" });

export function offerOptions(schema) {
  for (const [name, property] of Object.entries(schema.properties)) {
    const fields = byId(MAIN_OPTIONS.includes(name) ? "main-options" : "more-options");
    fields.append(optionField(name, property));
  }
  // A browser cannot point at an invalid field that is folded away.
  byId("more").addEventListener("invalid", () => (byId("more").open = true), true);
}

/** Returns the function that is told which data to train on. `onJob` hears a job start and end. */
export function setUpTraining(onJob) {
  let dataFields = null;
  let busy = false;

  function setBusy(value) {
    busy = value;
    bar.hidden = !busy;
    trainButton.disabled = busy || !dataFields;
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    const body = multipart({ ...dataFields, ...valuesOf(form) });
    let job = null;
    setBusy(true);
    await attempt(alert, async () => (job = await train(body, onJob)));
    setBusy(false);
    if (document.activeElement === cancelButton) trainButton.focus();
    cancelButton.hidden = true;
    status.textContent = { succeeded: "Done.", canceled: "Canceled." }[job?.status] ?? "";
    if (job?.status === "failed") alert.textContent = job.error;
    if (job) onJob(job);
  };

  function useData(fields) {
    dataFields = fields;
    setBusy(busy);
    if (!busy) status.textContent = fields ? "" : "Choose labelled data first.";
  }
  useData(null);
  return useData;
}

async function train(body, onAccepted) {
  bar.removeAttribute("value");
  status.textContent = "Sending the data…";
  let job = await json("train", { method: "POST", body });
  onAccepted(job);

  cancelButton.hidden = false;
  cancelButton.onclick = () => attempt(alert, () => cancelJob(job));
  if ([trainButton, document.body].includes(document.activeElement))
    cancelButton.focus({ preventScroll: true });

  while (isActive(job)) {
    bar.value = job.progress.fraction;
    status.textContent = job.status === "queued" ? "Waiting for a worker…" : job.progress.stage;
    try {
      job = await json(`jobs/${job.id}?wait=${POLL_SECONDS}`);
    } catch (error) {
      // A job outlives a restart of the service, so keep asking.
      if (!isOutage(error)) throw error;
      status.textContent = "The service is not answering. Trying again…";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
  return job;
}
