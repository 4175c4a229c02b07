"""What holds for every route: access, limits, errors, content types and the OpenAPI document."""
