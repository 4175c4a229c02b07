// Starts Swagger UI, the interactive reference at /docs.

/** Left alone, Swagger UI carries a form's fields over as the JSON body, in place of the example. */
const setRequestContentType =
  (original, { oas3Actions }) =>
  ({ value, pathMethod }) => {
    oas3Actions.setRetainRequestBodyValueFlag({ value: false, pathMethod });
    oas3Actions.setRequestBodyValue({ value: undefined, pathMethod });
    return original({ value, pathMethod });
  };

window.SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  validatorUrl: null,
  plugins: [() => ({ statePlugins: { oas3: { wrapActions: { setRequestContentType } } } })],
});
