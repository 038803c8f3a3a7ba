"""Importers for public data sets, each reading a plain checkout under one data folder."""
