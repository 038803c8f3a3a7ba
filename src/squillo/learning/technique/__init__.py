"""Fitting the technique classifiers."""
