"""Exercises for each student, and marking with follow-through. Both are views of a Calculation."""
