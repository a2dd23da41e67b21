"""The seeded benchmark of the audit. From the project's root: python -m benchmarks.audit"""
