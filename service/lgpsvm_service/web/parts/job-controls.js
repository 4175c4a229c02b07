// A job's state in words, and what can be done with it.

import { path } from "../core/address.js";
import { request } from "../core/api.js";
import { capitalised, titleOf } from "../core/words.js";
import { actionButton, badge } from "./basics.js";

export const JOB_MILLISECONDS = 500;
const STAGES = {
  queued: "Waiting for a worker…",
  compiling: "Compiling the solver for this computer. Only the first job waits for this.",
  fitting: "Fitting the model…",
  validating: "Testing it on held-out samples…",
  permuting: "Repeating it with shuffled labels…",
};

export const isActive = ({ status }) => status === "queued" || status === "running";

export const stageOf = ({ progress: { stage } }) => STAGES[stage] ?? `${capitalised(stage)}…`;

export const statusBadge = ({ status }) => badge(capitalised(status), status);

/** Followed, a job leads on to its model as soon as there is one. */
export const jobAddress = (job) => path`#/jobs/${job.id}` + (isActive(job) ? "?follow=1" : "");

export function cancelButton(job, attributes) {
  const work = () =>
    confirm(`Cancel the job “${titleOf(job)}”?`) &&
    request(path`jobs/${job.id}/cancel`, { method: "POST" });
  const label = `Cancel ${titleOf(job)}`;
  return actionButton("Cancel", "jobs", work, {
    key: "cancel",
    "aria-label": label,
    ...attributes,
  });
}

export function retryButton(job, attributes) {
  async function work() {
    const answer = await request(path`jobs/${job.id}/retry`, { method: "POST" });
    return jobAddress(await answer.json());
  }
  const label = `Retry ${titleOf(job)}`;
  return actionButton("Retry", "jobs", work, { "aria-label": label, ...attributes });
}
