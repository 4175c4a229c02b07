// Calls and evaluations. The service stores neither, so the tab keeps the latest of each model.

import { keep, kept, state } from "./state.js";

/** `kind` is "calls", "evaluate" or "compare". Null if there is none. */
export function resultOf(kind, modelId) {
  const name = `${kind}/${modelId}`;
  if (!state.results.has(name)) state.results.set(name, kept(name));
  return state.results.get(name);
}

/** A result has the service's `answer`, and says which model and files it came from. */
export function setResult(kind, modelId, result) {
  const name = `${kind}/${modelId}`;
  state.results.set(name, result);
  // Explanations are most of the size. Without them, thousands of calls outlast a reload.
  result.isKept =
    keep(name, { ...result, isKept: true }) ||
    keep(name, { ...result, isKept: true, answer: withoutExplanations(result.answer) });
}

export const withoutExplanations = (answer) => ({
  ...answer,
  predictions: answer.predictions.map((call) => ({ ...call, explanation: undefined })),
});

export const wouldLoseResults = () =>
  [...state.results.values()].some((result) => result && !result.isKept);
