"""From a request's body to options and a `Dataset`, the same way on every route."""
