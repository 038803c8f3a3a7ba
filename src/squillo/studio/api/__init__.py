"""The JSON API. The pages do everything through it."""
