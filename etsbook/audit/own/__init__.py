"""Checks one of our own workbooks against a fresh copy of itself."""
