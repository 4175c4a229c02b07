// One job: its progress, then its model or its error.

import { currentQuery, go, path, redirect } from "../core/address.js";
import { edit, formNamed } from "../core/forms.js";
import { fetched } from "../core/remote.js";
import { tags } from "../core/view.js";
import { forThePage, sizeOf, titleOf, when } from "../core/words.js";
import {
  card,
  errorOf,
  facts,
  heading,
  hint,
  linkButton,
  loaded,
  notice,
  plainButton,
  row,
  sentences,
} from "../parts/basics.js";
import {
  cancelButton,
  isActive,
  JOB_MILLISECONDS,
  retryButton,
  stageOf,
  statusBadge,
} from "../parts/job-controls.js";
import { modelAddress } from "../parts/model-frame.js";
import { deleteButton, filesOf, settingsOf } from "../parts/records.js";
import { formSentAs } from "../parts/training-form.js";

const { div, p, progress } = tags;

export function jobScreen(id) {
  const entry = fetched(path`jobs/${id}`, (job) => isActive(job) && JOB_MILLISECONDS);
  const job = entry.data;
  if (job?.model_id && currentQuery().has("follow")) redirect(modelAddress(job.model_id));
  return [
    heading(job ? `Job: ${titleOf(job)}` : "Job", job && statusBadge(job)),
    loaded(entry, () => [
      card(null, isActive(job) ? underWay(job) : outcome(job), buttons(job), errorOf("jobs")),
      card(
        "What was sent",
        facts([
          ["Files", filesOf(job)],
          ["Size", sizeOf(job.dataset)],
          ["Options", settingsOf(job) || "The defaults"],
          ["Submitted", when(job.created_at)],
          ["Notes", job.dataset.notes.length > 0 && sentences(job.dataset.notes)],
        ]),
      ),
    ]),
  ];
}

const underWay = (job) =>
  div(
    p({ role: "status", class: "stage" }, stageOf(job)),
    // Without a value, the bar shows that something is going on.
    job.progress.fraction > 0
      ? progress({ key: "known", "aria-label": "Progress", value: job.progress.fraction })
      : progress({ key: "unknown", "aria-label": "Progress" }),
    p(hint("The job goes on if you close this page. You will find it under Jobs.")),
  );

function outcome({ status, error, result, naming }) {
  if (status === "failed") return notice("error", p(forThePage(error)));
  return div(
    p({ class: "stage" }, result?.headline ?? "The job was canceled."),
    naming?.moved === false && notice("warning", p(forThePage(naming.message))),
  );
}

function buttons(job) {
  if (isActive(job)) return row(cancelButton(job));
  const sent = formSentAs(job.id);
  function again() {
    edit(formNamed("training"), sent);
    go("#/");
  }
  return row(
    job.model_id && linkButton("Open the model", modelAddress(job.model_id), "primary"),
    !job.model_id && retryButton(job, { class: "primary" }),
    sent && plainButton("Train again with other options", again),
    deleteButton("jobs", job),
  );
}
