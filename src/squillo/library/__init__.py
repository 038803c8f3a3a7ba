"""Stored recordings, their analyses, and the people they belong to."""
