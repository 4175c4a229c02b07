import { LIST_MILLISECONDS } from "../core/remote.js";
import { tags } from "../core/view.js";
import { forThePage, when } from "../core/words.js";
import { heading, hint } from "../parts/basics.js";
import {
  cancelButton,
  isActive,
  JOB_MILLISECONDS,
  jobAddress,
  retryButton,
  statusBadge,
} from "../parts/job-controls.js";
import { modelAddress } from "../parts/model-frame.js";
import { deleteButton, described, recordList } from "../parts/records.js";

const { a, div } = tags;
const AS_LINK = { class: "link" };

const status = (job) => [
  statusBadge(job),
  job.status === "running" && hint(` ${Math.floor(100 * job.progress.fraction)}%`),
  job.error && div({ class: "clamped" }, hint(forThePage(job.error))),
];

const actions = (job) => [
  job.model_id && a({ href: modelAddress(job.model_id) }, "Model"),
  ["failed", "canceled"].includes(job.status) && retryButton(job, AS_LINK),
  isActive(job) ? cancelButton(job, AS_LINK) : deleteButton("jobs", job, AS_LINK),
];

const COLUMNS = [
  { title: "Job", cell: (job) => described(job, jobAddress(job)), class: "wide" },
  { title: "Status", cell: status },
  { title: "Submitted", cell: (job) => when(job.created_at), class: "whole" },
  { title: "Actions", cell: actions, class: "actions" },
];

const every = ({ jobs }) => (jobs.some(isActive) ? 2 * JOB_MILLISECONDS : LIST_MILLISECONDS);

export const jobsScreen = () => [heading("Jobs"), recordList("jobs", "Jobs", COLUMNS, every)];
