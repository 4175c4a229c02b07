"""What training, evaluation and prediction tell the user. The API returns these as they are."""
