// Stands in for any screen while the service wants its API key.

import { clearErrors } from "../core/actions.js";
import { keep, refresh, state } from "../core/state.js";
import { tags } from "../core/view.js";
import { card, errorBox, heading, row } from "../parts/basics.js";
import { field } from "../parts/fields.js";

const { button, form, input } = tags;

function onsubmit(event) {
  event.preventDefault();
  Object.assign(state, { key: event.target.elements.key.value.trim(), isRefused: false });
  keep("key", state.key);
  clearErrors();
  refresh();
}

/** Also forgets the calls, since the next person at this tab must not see them. */
export function forgetKey() {
  sessionStorage.clear();
  state.results.clear();
  location.reload();
}

const control = (named) =>
  input({
    ...named,
    type: "password",
    autocomplete: "off",
    required: true,
    pattern: "[ -~]+",
    title: "Plain ASCII characters",
  });

export const keyScreen = () => [
  heading("This service needs a key"),
  card(
    null,
    form(
      { onsubmit },
      field(
        "key",
        "API key",
        "Whoever runs the service can give it to you. Under Docker Compose, the service prints it when it starts. It is kept until you close this tab.",
        control,
      ),
      errorBox(state.key && { message: "That key was not accepted. Check it and try again." }),
      row(button({ class: "primary" }, "Continue")),
    ),
  ),
];
