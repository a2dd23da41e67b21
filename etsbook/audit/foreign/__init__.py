"""Checks that read other people's formulas and labels."""
